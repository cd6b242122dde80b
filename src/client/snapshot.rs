//! One pass over a cluster into an index, for the commands. It only reads.

use std::sync::Arc;

use super::{Collection, Decoded, Failure, Progress, Server, Survey, problem_reading};
use crate::index::{Health, Index, Source, Via};
use crate::resolve::Reading;

/// `namespace` is empty for all.
pub async fn snapshot(
    server: &Server,
    survey: &mut Survey,
    namespace: &str,
    progress: Progress<'_>,
) -> Result<Index, Failure> {
    let mut reader = Reader { server, survey, index: Index::default(), namespace, progress };
    for source in Source::essential() {
        reader.read(source).await?;
    }
    for source in reader.index.referenced_kinds().map(Source::template).collect::<Vec<_>>() {
        reader.read(&source).await?;
    }
    Ok(reader.index)
}

struct Reader<'a> {
    server: &'a Server,
    survey: &'a mut Survey,
    index: Index,
    namespace: &'a str,
    progress: Progress<'a>,
}

impl Reader<'_> {
    async fn read(&mut self, source: &Source) -> Result<(), Failure> {
        let choice = match self.survey.choose(self.server, source, None).await? {
            Ok(choice) => choice,
            Err(problem) => {
                self.index.shut(source, problem);
                return Ok(());
            }
        };
        let scope: Arc<str> = if source.is_namespaced() { self.namespace } else { "" }.into();
        self.index.open(source, std::slice::from_ref(&scope), &choice.reading(), self.index.library(&source.kind));

        let Err(failure) = self.list(source, &scope, choice.reading()).await else { return Ok(()) };
        if let Failure::Unreachable(_) = failure {
            return Err(failure);
        }
        if let Some(fallback) = choice.fallback_reading().filter(|_| failure.suggests_conversion(&choice))
            && self.list(source, &scope, fallback).await.is_ok()
        {
            return Ok(());
        }
        let problem = problem_reading(&Collection::of(&source.kind, &choice.reading()).within(&scope), &failure);
        self.index.set_health(source, &scope, Health::Failed(problem));
        Ok(())
    }

    async fn list(&mut self, source: &Source, scope: &Arc<str>, reading: Reading) -> Result<(), Failure> {
        let (library, mark) = (self.index.library(&source.kind), self.index.begin_list(source));
        let collection = Collection::of(&source.kind, &reading).within(scope);
        let keep = |decoded: Decoded| self.index.put(source, decoded.entry(source, &library), Via::List);
        collection.list_once(self.server, self.progress, keep).await?;
        self.index.finish_list(source, scope, mark, reading);
        Ok(())
    }
}
