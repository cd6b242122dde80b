//! Why an object of a workload cluster cannot be used.

use super::parse::ParseError;
use super::strict::FieldMistake;
use crate::autoscaler::scheduler::InvalidQuantity;

#[derive(Debug, thiserror::Error)]
pub enum ObjectError {
    #[error(transparent)]
    Undecodable(#[from] ParseError),
    #[error(transparent)]
    Mistaken(#[from] FieldMistake),
    #[error(transparent)]
    Quantity(#[from] InvalidQuantity),
    #[error("spec.{0}")]
    QuantityInSpec(InvalidQuantity),
    #[error("apiVersion is missing")]
    NoVersion,
    #[error("kind is missing, and it is in no list that names one, as a PodList does")]
    NoKind,
    #[error("Kubernetes has no such Kind")]
    UnknownKind,
    #[error("{field} is {count}, which is past the limit of {limit}. Ask about fewer")]
    TooManyReplicas {
        field: String,
        count: u64,
        limit: u64,
    },
}
