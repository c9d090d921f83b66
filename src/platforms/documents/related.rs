//! The other arguments that a verdict on a document depends on.

use crate::catalog::{DocumentSink, Grammar, PolicyUse, SharedLimit};
use crate::eval::{Evaluator, Instance};
use crate::payload::Size;
use crate::sinks::BlockCursor;
use crate::source::Span;
use crate::value::{Value, fingerprint};

#[derive(Clone, Default)]
pub struct DocumentValues {
    pub(super) task: Option<Box<TaskDefinition>>,
    pub(super) bucket: Option<Box<PolicyBucket>>,
    pub owner: Option<LimitOwner>,
    /// The other documents that count towards the same limit.
    pub sharers: Vec<LimitSharer>,
}

#[derive(Clone)]
pub(super) struct TaskDefinition {
    pub network_mode: Value,
    /// The names of its `volume` blocks, if they are all known.
    pub volumes: Option<Vec<String>>,
}

/// The bucket that a policy is attached to.
#[derive(Clone)]
pub(super) struct PolicyBucket {
    /// The `bucket` argument.
    pub given: Value,
    /// The same, or the name that is configured for the bucket that it refers to.
    pub name: Value,
}

/// The role, user or group whose inline policies share a limit.
#[derive(Clone, Copy)]
pub struct LimitOwner {
    /// Equal for one owner.
    pub identity: u64,
    /// Equal for one policy of that owner. A policy replaces another of its name.
    pub policy_name: Option<u64>,
}

#[derive(Clone)]
pub struct LimitSharer {
    pub name: String,
    pub span: Span,
    pub size: Size,
}

impl DocumentValues {
    pub fn gather<'w>(
        evaluator: &mut Evaluator<'w>,
        sink: &DocumentSink,
        cursor: &BlockCursor<'_, 'w>,
        instance: &Instance<'w>,
    ) -> Self {
        let mut values = Self::default();
        if sink.grammar == Some(Grammar::ContainerDefinitions)
            && instance.definition.block.label(0) == "aws_ecs_task_definition"
        {
            values.task = Some(Box::new(TaskDefinition {
                network_mode: cursor.argument(evaluator, "network_mode"),
                volumes: volume_names(evaluator, cursor),
            }));
        }
        if sink.policy == Some(PolicyUse::Bucket) {
            let given = cursor.argument(evaluator, "bucket");
            let name = match evaluator.owner_of(&given) {
                Some(bucket) if bucket.definition.block.label(0) == "aws_s3_bucket" => evaluator
                    .argument_of(&bucket.definition, "bucket", &bucket.env)
                    .into(),
                _ => given.clone(),
            };
            values.bucket = Some(Box::new(PolicyBucket { given, name }));
        }
        if let Some(shared) = &sink.summed_for {
            // Names say nothing of the document, so no finding rests on their defaults.
            values.owner =
                evaluator.untraced(|evaluator| LimitOwner::of(evaluator, shared, cursor, instance));
        }
        values
    }

    pub fn values_mut(&mut self) -> Vec<&mut Value> {
        let mut values = Vec::new();
        if let Some(task) = &mut self.task {
            values.push(&mut task.network_mode);
        }
        if let Some(bucket) = &mut self.bucket {
            values.extend([&mut bucket.given, &mut bucket.name]);
        }
        values
    }

    pub fn shared_size(&self) -> Size {
        let sizes = self.sharers.iter().map(|sharer| sharer.size);
        sizes.fold(Size::exactly(0), |sum, size| sum + size)
    }
}

fn volume_names<'w>(
    evaluator: &mut Evaluator<'w>,
    cursor: &BlockCursor<'_, 'w>,
) -> Option<Vec<String>> {
    if cursor.block.expr("volume").is_some() {
        return None;
    }
    let mut names = Vec::new();
    for volume in evaluator.nested_blocks(&cursor.block, "volume", &cursor.env) {
        let name = evaluator
            .argument_of(&volume.definition, "name", &volume.env)
            .ok()?;
        names.push(name.as_str()?.to_owned());
    }
    Some(names)
}

impl LimitOwner {
    fn of<'w>(
        evaluator: &mut Evaluator<'w>,
        shared: &SharedLimit,
        cursor: &BlockCursor<'_, 'w>,
        instance: &Instance<'w>,
    ) -> Option<Self> {
        let (holder, name) = match &shared.argument {
            None => (instance.clone(), None),
            Some(argument) => {
                let given = cursor.argument(evaluator, argument);
                let given = given.restrict(&cursor.exists_when.assumed);
                let owner = evaluator.owner_of(&given);
                match owner.filter(|owner| owner.definition.block.label(0).ends_with(&shared.owner))
                {
                    // Its `id` and its `name` are one.
                    Some(owner) => (owner, None),
                    None => (instance.clone(), Some(given)),
                }
            }
        };
        let name = match name {
            Some(name) => name,
            None => evaluator
                .instance_attribute(&holder, "name", holder.definition.header())
                .ok()?,
        };
        if name.is_null() || name.summary().may_fail {
            return None;
        }
        // One name may be in two accounts, which other providers or other module calls reach.
        let provider = holder.definition.expr("provider");
        let provider = provider.map(|expr| evaluator.workspace.sources.text(expr.span));
        let account = evaluator
            .owner_of(&name)
            .is_none()
            .then_some((holder.env.scope, provider));
        let policy_name = cursor.argument(evaluator, "name");
        Some(Self {
            identity: fingerprint((&shared.owner, name.fingerprint(), account)),
            policy_name: (!policy_name.is_null()).then(|| policy_name.fingerprint()),
        })
    }
}
