//! Chooses the packages that make up each tool.

use std::path::Path;

use rattler_conda_types::{Channel, ChannelConfig, MatchSpec, RepoDataRecord, Subdir};
use rattler_repodata_gateway::{Gateway, RepoData};
use rattler_solve::{SolverImpl, SolverTask, resolvo};
use rattler_virtual_packages::{VirtualPackage, VirtualPackageOverrides};

use super::Solution;
use crate::{Error, Tool, error::Cause};

pub(super) async fn solve(tools: &[Tool], client: reqwest::Client, index: &Path) -> Result<Vec<Solution>, Error> {
    let gateway = Gateway::builder().with_client(client).with_cache_dir(index).finish();
    let channel = Channel::from_name("conda-forge", &ChannelConfig::default_with_root_dir(index.into()));
    let platforms: Vec<Subdir> = Subdir::current().into_iter().chain([Subdir::NoArch]).collect();
    let mut solutions = Vec::new();
    for &tool in tools {
        let pin = tool.pin();
        let spec = format!("{} {}.*", pin.package, pin.series).parse::<MatchSpec>();
        let spec = spec.map_err(|error| Error::NoBuild { tool, source: error.into() })?;
        let query = gateway.query([channel.clone()], platforms.clone(), [spec.clone()]);
        let found = query.recursive(true).with_record_patch(without_c_compiler).await;
        let found = found.map_err(|error| Error::Index(error.into()))?;
        solutions.push(choose(tool, spec, &found.repodata).map_err(|source| Error::NoBuild { tool, source })?);
    }
    Ok(solutions)
}

fn choose(tool: Tool, spec: MatchSpec, available: &[RepoData]) -> Result<Solution, Cause> {
    let machine = VirtualPackage::detect(&VirtualPackageOverrides::default(), None)?;
    let virtual_packages = machine.into_iter().map(Into::into).collect();
    let task = SolverTask { specs: vec![spec], virtual_packages, ..SolverTask::from_iter(available) };
    let packages = resolvo::Solver.solve(task)?.records;
    let mut records = packages.iter().map(|package| &package.package_record);
    let main = records.find(|record| record.name.as_normalized() == tool.pin().package).ok_or("none was chosen")?;
    Ok(Solution { tool, version: main.version.to_string(), packages })
}

/// Lean needs a C compiler only to link executables. We check proofs, and `native_decide` is interpreted.
fn without_c_compiler(package: &RepoDataRecord) -> Option<RepoDataRecord> {
    (package.package_record.name.as_normalized() == Tool::Lean.pin().package).then(|| {
        let mut package = package.clone();
        package.package_record.depends.retain(|dependency| dependency.split(' ').next() != Some("c-compiler"));
        package
    })
}
