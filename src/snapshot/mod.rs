//! What a command reads: files, a cluster or both.

pub mod files;
pub mod gotemplate;
pub mod topology;
