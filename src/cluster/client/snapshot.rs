//! One pass over a cluster into an index, for the commands. It only reads.

use std::sync::Arc;

use super::{Api, ApiError, Client, Discovery, Progress, Undecoded, problem_reading};
use crate::cluster::index::{Health, Index, Via, WatchedKind};
use crate::model::resolve::ApiResource;

/// `namespace` is empty for all.
pub async fn snapshot(
    client: &Client,
    discovery: &mut Discovery,
    namespace: &str,
    progress: Progress<'_>,
) -> Result<Index, ApiError> {
    let mut reader = Reader { client, discovery, index: Index::default(), namespace, progress };
    for watched in WatchedKind::essential() {
        reader.read(watched).await?;
    }
    for watched in reader.index.referenced_kinds().map(WatchedKind::template).collect::<Vec<_>>() {
        reader.read(&watched).await?;
    }
    Ok(reader.index)
}

struct Reader<'a> {
    client: &'a Client,
    discovery: &'a mut Discovery,
    index: Index,
    namespace: &'a str,
    progress: Progress<'a>,
}

impl Reader<'_> {
    async fn read(&mut self, watched: &WatchedKind) -> Result<(), ApiError> {
        let resolved = match self.discovery.choose(self.client, watched, None).await? {
            Ok(resolved) => resolved,
            Err(problem) => {
                self.index.shut(watched, problem);
                return Ok(());
            }
        };
        let scope: Arc<str> = if watched.is_namespaced() { self.namespace } else { "" }.into();
        self.index.open(
            watched,
            std::slice::from_ref(&scope),
            &resolved.resource(),
            self.index.profiles(&watched.kind),
        );

        let Err(failure) = self.list(watched, &scope, resolved.resource()).await else { return Ok(()) };
        if let ApiError::Unreachable(_) = failure {
            return Err(failure);
        }
        if let Some(fallback) = resolved.fallback_resource().filter(|_| failure.suggests_conversion(&resolved))
            && self.list(watched, &scope, fallback).await.is_ok()
        {
            return Ok(());
        }
        let problem = problem_reading(&Api::of(&watched.kind, &resolved.resource()).within(&scope), &failure);
        self.index.set_health(watched, &scope, Health::Failed(problem));
        Ok(())
    }

    async fn list(&mut self, watched: &WatchedKind, scope: &Arc<str>, resource: ApiResource) -> Result<(), ApiError> {
        let (profiles, mark) = (self.index.profiles(&watched.kind), self.index.begin_list(watched));
        let api = Api::of(&watched.kind, &resource).within(scope);
        let keep = |object: Undecoded| drop(object.put_into(&mut self.index, watched, &profiles, Via::List));
        api.list_with_progress(self.client, self.progress, keep).await?;
        self.index.finish_list(watched, scope, mark, resource);
        Ok(())
    }
}
