//! A rule, and the kinds of sink that it takes.

use super::{Diagnosis, RuleContext};
use crate::catalog::{CertificateSink, KeySink, Knowledge, SinkKind};
use crate::finding::RuleInfo;
use crate::payload::{ApiDocument, BootPayload, Measurement};
use crate::platforms::ObstacleKind;
use crate::platforms::harvester::HarvesterVm;
use crate::script::{Script, ScriptFault, ScriptLanguage};
use crate::value::Text;

pub struct Rule {
    pub info: RuleInfo,
    pub checks: &'static [Check],
    /// What must be known of a value's destination for the rule to run.
    pub needs: Knowledge,
}

/// A function of a rule, for one kind of sink. It is called only if the value is of a type that
/// such a sink takes.
pub enum Check {
    /// For every sink, whatever its value.
    AnyValue(fn(&RuleContext) -> Vec<Diagnosis>),
    /// For every sink whose value has a size.
    Size(fn(&RuleContext, &Measurement) -> Vec<Diagnosis>),
    Payload(fn(&RuleContext, &BootPayload) -> Vec<Diagnosis>),
    /// For each script of a payload that is in this language.
    Script(
        ScriptLanguage,
        fn(&RuleContext, &Script) -> Vec<ScriptFault>,
    ),
    Document(fn(&RuleContext, &ApiDocument) -> Vec<Diagnosis>),
    SshKey(fn(&RuleContext, &KeySink, &Text) -> Vec<Diagnosis>),
    Certificate(fn(&RuleContext, &CertificateSink, &Text) -> Vec<Diagnosis>),
    /// Reports what platforms have against settings, where that is of this kind.
    Obstacles(ObstacleKind),
    KeyPairNames(fn(&RuleContext, &HarvesterVm) -> Vec<Diagnosis>),
}

impl Rule {
    pub fn run(&self, context: &RuleContext) -> Vec<Diagnosis> {
        if context.sink.knowledge < self.needs {
            return Vec::new();
        }
        let mut diagnoses = Vec::new();
        for check in self.checks {
            if let Some(mut found) = check.run(context) {
                diagnoses.append(&mut found);
            }
        }
        diagnoses
    }
}

impl Check {
    /// `None` if the check does not take this sink or this value.
    fn run(&self, context: &RuleContext) -> Option<Vec<Diagnosis>> {
        let delivery = context.delivery;
        Some(match (self, &context.sink.kind) {
            (Self::AnyValue(check), _) => check(context),
            (Self::Size(check), _) => check(context, delivery.measurement.as_ref()?),
            (Self::Payload(check), SinkKind::Payload(_)) => {
                check(context, delivery.payload.as_ref()?)
            }
            (Self::Script(language, check), SinkKind::Payload(_)) => {
                let mut found = Vec::new();
                for script in delivery.payload.as_ref()?.scripts_in(*language) {
                    let faults = check(context, script);
                    found.extend(faults.iter().map(|fault| context.in_script(script, fault)));
                }
                found
            }
            (Self::Document(check), _) => check(context, delivery.document.as_ref()?),
            (Self::SshKey(check), SinkKind::SshKey(sink)) => {
                check(context, sink, delivery.text.as_ref()?)
            }
            (Self::Certificate(check), SinkKind::Certificate(sink)) => {
                check(context, sink, delivery.text.as_ref()?)
            }
            (Self::KeyPairNames(check), SinkKind::KeyPairNames) => {
                check(context, context.related.platform.harvester.as_ref()?)
            }
            (Self::Obstacles(kind), SinkKind::Setting(_)) => {
                let obstacle = context
                    .related
                    .platform
                    .obstacle(context.value, context.sink.platform());
                vec![Diagnosis::of_obstacle(
                    context,
                    obstacle.filter(|it| it.kind == *kind)?,
                )]
            }
            _ => return None,
        })
    }
}
