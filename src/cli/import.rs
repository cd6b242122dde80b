//! Renders `nodecast import`.

use std::io::Write;

use super::args::Import;
use super::{Error, Passed, output};
use crate::cluster::client::Connection;
use crate::commands::import;
use crate::snapshot::Snapshot;

pub async fn run(
    connection: &Connection,
    what: &Import,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    let objects = match what {
        Import::Policies(input) => {
            let snapshot =
                Snapshot::read_groups(&input.request(connection), output::observer()).await?;
            let policies = import::policies(&snapshot);
            if policies.is_empty() {
                output::note(&format!(
                    "No annotation {} says more than the forecast and the policies do.",
                    snapshot.place()
                ));
            }
            policies
        }
        Import::Flavors { file } => vec![import::catalog(file, &*output::observer())?],
    };
    output::write_documents(out, &objects)?;
    Ok(true)
}
