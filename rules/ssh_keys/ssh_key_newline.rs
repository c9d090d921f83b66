use crate::check::{Diagnosis, RuleContext};
use crate::finding::Severity;
use crate::platforms::harvester::{self, Search};

const REMEDY: &str = "Wrap it in trimspace()";

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    if context.sink.refuses_final_newline && context.text().is_some_and(|key| key.known_suffix().ends_with('\n')) {
        let fact =
            format!("{} ends with a newline, which {} is reported to refuse", context.name, context.sink.platform());
        return vec![Diagnosis::new(fact, REMEDY).at_most(Severity::Warning).caused_by(&context.value.origin)];
    }
    let unmatched =
        harvester::unmatched_keys(context).into_iter().filter(|key| key.search == Search::DiffersInWhiteSpace);
    let diagnose = |key: harvester::Unmatched| {
        let release = context.release.map_or("", |release| &release.shown);
        let fact = format!(
            "a key in {} differs from its copy in the user data by a final newline, so harvester {release} fails to find it",
            context.name
        );
        Diagnosis::new(fact, format!("{REMEDY}, or upgrade harvester to 0.6.3"))
            .at(key.key)
            .related(key.user_data, "the user data")
    };
    unmatched.map(diagnose).collect()
}
