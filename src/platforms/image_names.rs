//! Gathers the names of the image that a block boots, through the lookups that it refers to.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::catalog::AttributePath;
use crate::eval::{Evaluator, Instance};
use crate::sinks::{BlockCursor, ExistsWhen, members};
use crate::source::Span;
use crate::syntax::prescan::Section;
use crate::tables;
use crate::value::{Assumptions, Origin, Value};

/// Enough for a machine's volume, its base volume and that one's image. It also ends a cycle.
const MOST_BLOCKS: usize = 16;
/// More names than this are not those of one image.
const MOST_NAMES: usize = 32;

/// An entry of `rules/data/images/places.hcl`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ImagePlace {
    platforms: Vec<String>,
    types: Vec<String>,
    /// Of those types, only data sources.
    only_data: bool,
    paths: Vec<AttributePath>,
    /// Lists that count only if they have one entry.
    paths_if_single: Vec<AttributePath>,
    type_is_name: bool,
    blocks_as_names: Vec<String>,
}

static PLACES: LazyLock<Vec<ImagePlace>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct PlacesFile {
        place: hcl::Map<String, ImagePlace>,
    }
    let file: PlacesFile = tables::built_in(include_str!("../../rules/data/images/places.hcl"));
    file.place.into_values().collect()
});

#[derive(Default)]
pub(super) struct ImageNames {
    /// Each is text, or a choice that is null where the name does not apply.
    pub names: Vec<Value>,
    blocks_read: usize,
}

impl ImageNames {
    /// Reads the block that holds a sink. `cursor` is at the sink's attribute, perhaps in a nested
    /// block.
    pub fn read_sink<'w>(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        platform: &str,
        cursor: &BlockCursor<'_, 'w>,
        instance: &Instance<'w>,
    ) {
        let always = Assumptions::default();
        let place = place_of(instance).or_else(|| {
            let mut places = PLACES.iter();
            places.find(|place| place.platforms.iter().any(|name| name == platform))
        });
        let Some(place) = place else {
            return;
        };
        self.read_place(evaluator, place, instance, &always);
        if cursor.block.header() == instance.definition.header() {
            return;
        }
        for path in &place.paths {
            if let [name] = &path.names[..] {
                let value = cursor.argument(evaluator, name);
                self.add(evaluator, &value, &always);
            }
        }
    }

    pub fn read_block<'w>(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        block: &Instance<'w>,
        when: &Assumptions,
    ) {
        if let Some(place) = place_of(block) {
            self.read_place(evaluator, place, block, when);
        }
    }

    fn read_place<'w>(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        place: &ImagePlace,
        block: &Instance<'w>,
        when: &Assumptions,
    ) {
        self.blocks_read += 1;
        if self.blocks_read > MOST_BLOCKS {
            return;
        }
        let definition = &block.definition;
        if place.type_is_name {
            self.add_written(definition.block.label(0), definition.header(), when);
        }
        for kind in &place.blocks_as_names {
            // A dynamic block may generate nothing.
            if let Some(nested) = definition
                .blocks(kind)
                .first()
                .filter(|it| !it.is_dynamic())
            {
                self.add_written(kind, nested.header, when);
            }
        }
        let always = place.paths.iter().map(|path| (path, usize::MAX));
        for (path, most) in always.chain(place.paths_if_single.iter().map(|path| (path, 1))) {
            for (exists, value) in values_at(evaluator, block, &path.names) {
                if let Some(when) = when.merged(&exists)
                    && members::elements(&value).len() <= most
                {
                    self.add(evaluator, &value, &when);
                }
            }
        }
    }

    fn add_written(&mut self, name: &str, span: Span, when: &Assumptions) {
        let name = Value::from(name).with_origin(Origin::at(span));
        self.names.push(Value::only_if(when, name, &Value::null()));
    }

    /// Adds a name, a list of names, or what the block that a value comes from says.
    pub fn add(&mut self, evaluator: &mut Evaluator, value: &Value, when: &Assumptions) {
        for (taken, side) in value.sides() {
            let Some(when) = when.merged(&taken) else {
                continue;
            };
            if self.names.len() >= MOST_NAMES {
                return;
            }
            if side.as_items().is_some() {
                for item in members::elements(&side) {
                    self.add(evaluator, &item, &when);
                }
                continue;
            }
            if let Some(hole) = side.as_hole() {
                for block in evaluator.blocks_behind(hole) {
                    self.read_block(evaluator, &block, &when);
                }
            } else if side.as_text().is_some() {
                self.names.push(Value::only_if(&when, side, &Value::null()));
            }
        }
    }
}

fn place_of(block: &Instance) -> Option<&'static ImagePlace> {
    if block.section == Section::Module {
        return None;
    }
    let kind = block.definition.block.label(0);
    PLACES.iter().find(|place| {
        place.types.iter().any(|name| name == kind)
            && (!place.only_data || block.section == Section::Data)
    })
}

/// The values at a path from a block, each with the conditions under which its nested block exists.
pub(super) fn values_at<'w>(
    evaluator: &mut Evaluator<'w>,
    block: &Instance<'w>,
    names: &[String],
) -> Vec<(Assumptions, Value)> {
    let mut values = Vec::new();
    for cursor in BlockCursor::follow(evaluator, block, &ExistsWhen::default(), names) {
        let exists = &cursor.exists_when;
        let Some(when) = exists.assumed.merged(&exists.conditions()) else {
            continue;
        };
        if cursor.span().is_some() {
            let found = cursor.values(evaluator).into_iter();
            values.extend(found.map(|(_, value)| (when.clone(), value)));
        }
    }
    values
}
