//! How a command lists a Kind, and the ways in which that fails.

use super::client::{ApiError, Collection, Progress, Undecoded, problem_reading};
use super::index::WatchedKind;
use super::{ReadError, Reader};
use crate::model::resolve::{ResolvedKind, ServedResource};
use crate::model::{GroupKind, Problem, Reason};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListFailure {
    /// The server does not have the Kind, so it has no such objects.
    NotServed,
    Forbidden,
    /// The Kind cannot be read for another reason, such as a broken conversion webhook.
    Unreadable,
    /// The server is at fault, so no other Kind would fare better.
    ServerDown,
}

/// A list that failed. Each caller decides which failures it can go on after.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct ListError {
    pub failure: ListFailure,
    cause: String,
    problem: Box<Problem>,
    read_error: ReadError,
}

impl ListError {
    /// Returns the failure as a problem of its Kind, or fails if it is the whole server's.
    pub fn into_problem(self) -> Result<Problem, ReadError> {
        match self.failure {
            ListFailure::ServerDown => Err(self.read_error),
            _ => Ok(*self.problem),
        }
    }

    fn from_problem(problem: Problem) -> Self {
        let failure = match problem.code {
            Reason::KindNotServed => ListFailure::NotServed,
            Reason::Forbidden => ListFailure::Forbidden,
            _ => ListFailure::Unreadable,
        };
        Self {
            failure,
            cause: problem.description(),
            read_error: ReadError(problem.message()),
            problem: Box::new(problem),
        }
    }
}

impl From<ListError> for ReadError {
    fn from(error: ListError) -> Self {
        error.read_error
    }
}

impl Reader {
    pub async fn list(
        &self,
        collection: &Collection,
        progress: Progress<'_>,
        each: impl FnMut(Undecoded),
    ) -> Result<(), ListError> {
        let listed = collection.list_with_progress(&self.client, progress, each);
        listed
            .await
            .map_err(|error| self.list_error(collection, &error))
    }

    /// Chooses the version at which to read a custom resource.
    pub async fn resolve(&mut self, watched: &WatchedKind) -> Result<ResolvedKind, ListError> {
        match self.discovery.choose(&self.client, watched, None).await {
            Ok(Err(problem)) if problem.code == Reason::Forbidden => {
                self.are_crds_forbidden = true;
                let chosen = self.discovery.choose_without_crd(watched);
                chosen.map_err(ListError::from_problem)
            }
            Ok(chosen) => chosen.map_err(ListError::from_problem),
            Err(error) => Err(ListError {
                failure: ListFailure::ServerDown,
                ..self.list_error(&Collection::crds(), &error)
            }),
        }
    }

    /// Calls [`Self::resolve`] and then [`Self::list_resolved`].
    pub async fn list_custom(
        &mut self,
        watched: &WatchedKind,
        namespace: &str,
        progress: Progress<'_>,
        each: impl FnMut(Undecoded),
    ) -> Result<ServedResource, ListError> {
        let resolved = self.resolve(watched).await?;
        self.list_resolved(&watched.kind, &resolved, namespace, progress, each)
            .await
    }

    /// Lists a custom resource, and returns the version at which it was read.
    ///
    /// If conversion fails, the list starts again at the storage version. `each` may then be given
    /// an object twice.
    pub async fn list_resolved(
        &self,
        kind: &GroupKind,
        resolved: &ResolvedKind,
        namespace: &str,
        progress: Progress<'_>,
        mut each: impl FnMut(Undecoded),
    ) -> Result<ServedResource, ListError> {
        let preferred = Collection::of(kind, &resolved.resource()).within(namespace);
        let listed = preferred.list_with_progress(&self.client, progress, &mut each);
        let Err(error) = listed.await else {
            return Ok(resolved.resource());
        };
        let list_error = self.list_error(&preferred, &error);
        if list_error.failure != ListFailure::ServerDown
            && error.suggests_conversion(resolved)
            && let Some(fallback) = resolved.fallback_resource()
        {
            let stored = Collection::of(kind, &fallback).within(namespace);
            if self.list(&stored, progress, &mut each).await.is_ok() {
                return Ok(fallback);
            }
        }
        Err(list_error)
    }

    /// Sorts out a failure to read from `collection`.
    pub fn list_error(&self, collection: &Collection, error: &ApiError) -> ListError {
        let failure = match error {
            ApiError::Unreachable(_) => ListFailure::ServerDown,
            ApiError::Refused { code: 403, .. } => ListFailure::Forbidden,
            _ => ListFailure::Unreadable,
        };
        ListError {
            failure,
            cause: error.to_string(),
            problem: Box::new(problem_reading(collection, error)),
            read_error: self.error(error),
        }
    }
}
