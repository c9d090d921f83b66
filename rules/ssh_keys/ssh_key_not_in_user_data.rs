use crate::check::{Diagnosis, RuleContext};
use crate::platforms::harvester::{self, Search};

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let diagnose = |key: harvester::Unmatched| {
        let (problem, remedy) = match key.search {
            Search::DiffersInWhiteSpace => return None,
            Search::Missing => {
                ("the user data does not list it", "Add the whole line, with its comment, under ssh_authorized_keys")
            }
            Search::NoCloudInitBlock => (
                "the machine has no cloudinit block",
                "Add one whose user data lists the key under ssh_authorized_keys",
            ),
            Search::NotAMapping => {
                ("the provider cannot look for it in compressed user data", "Do not compress the user data")
            }
        };
        let fact = format!("{} names a key, but {problem}, so apply fails", context.name);
        Some(Diagnosis::new(fact, remedy).at(key.user_data).related(key.key, "the key"))
    };
    harvester::unmatched_keys(context).into_iter().filter_map(diagnose).collect()
}
