//! What terraform-aws-modules/eks, releases 18 to 21, makes of a node group's inputs. It is read
//! from the module's `modules/_user_data`, `templates` and `node_groups.tf`, and
//! `scripts/compare-with-eks-module.py` compares the two.

mod groups;
mod obstacles;
mod recipe;
mod user_data;

use super::PlatformValues;
use super::ec2::MetadataOptions;
use super::image_names::ImageNames;
use super::machine::{MachineValues, recognise};
use super::module_call::{CallValues, DerivedValue};
use super::obstacle::{Obstacle, is_set, is_unset};
use crate::catalog::{Catalog, Sink};
use crate::eval::{Evaluator, Instance};
use crate::machine::{Image, Images};
use crate::payload::Layers;
use crate::value::{Assumptions, Value};
use crate::workspace::{ModuleCall, Release};
use groups::{GroupInput, NodeGroup};
use recipe::{ModuleRelease, Recipe};

/// The catalogue's entry for what the module puts in a launch template.
const SINK: &str = "module_eks_user_data";

pub(super) fn add<'w>(
    values: &mut CallValues<'w>,
    evaluator: &mut Evaluator<'w>,
    catalog: &'w Catalog,
    images: &Images,
    call: &Instance<'w>,
    request: &ModuleCall,
    release: Release,
) {
    let address = request.source.registry_address();
    let mut sinks = catalog.sinks().iter();
    let Some(sink) = sinks.find(|sink| sink.name == SINK && sink.at.is_input_of(&address)) else {
        return;
    };
    let Some(release) = ModuleRelease::of(&release, &address, &call.definition) else {
        return;
    };
    let mut model = CallModel {
        values,
        sink,
        release: &release,
        maybe_used: Vec::new(),
        unused: Vec::new(),
    };
    let groups = groups::of_call(evaluator, call, &address, &release);
    for group in &groups.known {
        model.add_group(evaluator, images, group);
    }
    // An input that several groups share is at fault only if none of them uses it.
    for (input, obstacle) in model.unused {
        let is_shared = input.is_inherited && groups.may_be_more
            || model.maybe_used.contains(&input.value.fingerprint());
        if !is_shared {
            model.values.derived.push(obstacle);
        }
    }
    for map in groups.failed {
        if !values.is_open {
            values.derived.push(DerivedValue {
                sink,
                path: map.path,
                span: map.span,
                value: map.value,
                platform: PlatformValues::default(),
            });
        }
    }
}

struct CallModel<'a, 'w> {
    values: &'a mut CallValues<'w>,
    sink: &'w Sink,
    release: &'a ModuleRelease,
    /// The fingerprints of the inputs that some group delivers, or may.
    maybe_used: Vec<u64>,
    unused: Vec<(GroupInput, DerivedValue<'w>)>,
}

impl<'w> CallModel<'_, 'w> {
    fn add_group(&mut self, evaluator: &mut Evaluator<'w>, images: &Images, group: &NodeGroup) {
        let mut payload = Value::null();
        let mut machine = MachineValues::on_ec2(MetadataOptions::of_module(
            &group.metadata_options,
            group.span,
        ));
        let mut used: Vec<&GroupInput> = Vec::new();
        let mut is_decided = true;
        for (when, recipe) in Recipe::all_of(group, self.release) {
            let Some(recipe) = recipe else {
                is_decided = false;
                continue;
            };
            let image = image_of(evaluator, images, group, &recipe);
            if let Some(obstacle) =
                obstacles::wrong_image(group, &recipe, image.as_ref(), self.release)
            {
                self.add_obstacle(&group.image_input(&recipe), &when, obstacle);
                is_decided = false;
                continue;
            }
            if let Some(obstacle) = obstacles::no_bootstrap(group, &recipe, image.as_ref()) {
                self.add_obstacle(&group.image_input(&recipe), &when, obstacle);
            }
            used.extend(self.sort_inputs(group, &recipe, &when));
            payload = Value::only_if(&when, user_data::render(group, &recipe), &payload);
            machine.add_image(&when, image);
        }
        if !is_decided {
            used.extend(group.inputs.values());
        }
        self.maybe_used
            .extend(used.iter().map(|input| input.value.fingerprint()));
        used.retain(|input| !is_unset(&input.value));
        if is_decided && !self.values.is_open && !used.is_empty() {
            self.add_payload(group, &used, payload, machine);
        }
    }

    /// Notes the inputs that the module drops or spoils, and gives those that it uses.
    fn sort_inputs<'g>(
        &mut self,
        group: &'g NodeGroup,
        recipe: &Recipe,
        when: &Assumptions,
    ) -> Vec<&'g GroupInput> {
        let mut used = Vec::new();
        for (&hook, input) in &group.inputs {
            if recipe.uses(hook) {
                used.push(input);
                for (taken, side) in input.value.sides() {
                    if let Some(obstacle) = obstacles::broken_line(hook, &side, recipe)
                        && let Some(when) = when.merged(&taken)
                    {
                        self.add_obstacle(input, &when, obstacle);
                    }
                }
            } else if !is_unset(&input.value) {
                let is_given = input.value.map_all_sides(&mut |side| is_set(side).into());
                let holds = Value::only_if(when, is_given, &false.into());
                let obstacle = obstacles::dropped(hook, group, recipe, self.release);
                let derived =
                    DerivedValue::of_obstacle(input.path.clone(), input.span, holds, obstacle);
                self.unused.push((input.clone(), derived));
            }
        }
        used
    }

    fn add_obstacle(&mut self, input: &GroupInput, when: &Assumptions, obstacle: Obstacle) {
        let holds = Value::only_if(when, true.into(), &false.into());
        self.values.derived.push(DerivedValue::of_obstacle(
            input.path.clone(),
            input.span,
            holds,
            obstacle,
        ));
    }

    /// An input that is too large or encoded is reported by itself, under its own name.
    fn add_payload(
        &mut self,
        group: &NodeGroup,
        used: &[&GroupInput],
        payload: Value,
        machine: MachineValues,
    ) {
        let limit = self.sink.limit.map_or(u64::MAX, |limit| limit.max);
        let texts: Vec<Value> = used.iter().flat_map(|input| input.texts()).collect();
        let is_faulty_alone = |value: &Value| {
            value.any_side(&mut |side| {
                side.summary().may_fail
                    || side.as_text().is_some_and(|text| {
                        text.length().min > limit || !Layers::peel(text, false).layers.is_empty()
                    })
            })
        };
        if texts.iter().any(is_faulty_alone) {
            return;
        }
        self.values
            .absorbed
            .extend(texts.iter().map(Value::fingerprint));
        self.values.derived.push(DerivedValue {
            sink: self.sink,
            path: group.payload_name(),
            span: used[0].span,
            value: payload,
            platform: PlatformValues {
                machine,
                is_for_service: group.is_managed,
                ..PlatformValues::default()
            },
        });
    }
}

fn image_of(
    evaluator: &mut Evaluator,
    images: &Images,
    group: &NodeGroup,
    recipe: &Recipe,
) -> Option<Image> {
    let mut found = ImageNames::default();
    evaluator.aside(|evaluator| found.add(evaluator, &recipe.image, &Assumptions::default()));
    recognise(images, "EC2", &found.names, group.span)
}
