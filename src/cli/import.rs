//! `nodecast import`.

use std::io::Write;

use super::args::Import;
use super::{Error, Passed, output};
use crate::cluster::client::Connection;
use crate::commands::import;
use crate::snapshot::files::{self, Admission};
use crate::snapshot::{InputError, Snapshot};

pub async fn run(connection: &Connection, what: &Import, out: &mut impl Write) -> Result<Passed, Error> {
    let warn = |warning: String| output::note(&format!("warning: {warning}."));
    let objects = match what {
        Import::Policies(input) => {
            let snapshot = Snapshot::read_groups(&input.request(connection), output::observer()).await?;
            let groups: Vec<_> = snapshot.groups().collect();
            let policies = import::policies(&groups, &snapshot.namespace, &|inputs| snapshot.assess(inputs), &warn);
            if policies.is_empty() {
                output::note(&format!(
                    "No annotation {} says more than the forecast and the policies do.",
                    snapshot.place()
                ));
            }
            policies
        }
        Import::Flavors { file } => {
            let catalog = import::catalog(&files::text_of(file).map_err(InputError::from)?, &warn)
                .and_then(|catalog| Admission::new().check(&catalog).map(|()| catalog));
            vec![catalog.map_err(|why| Error::unusable(format!("{}: {why}", file.display())))?]
        }
    };
    objects.iter().try_for_each(|object| write!(out, "---\n{}", output::yaml(object)?))?;
    Ok(true)
}
