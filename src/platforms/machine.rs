//! Works out the machine that receives a payload, for each side of the unknown conditions.

use std::sync::Arc;

use super::ec2::MetadataOptions;
use super::image_names::ImageNames;
use super::metadata_keys::may_have_startup_script;
use crate::catalog::{Guest, Sink, WindowsAgent};
use crate::eval::{Evaluator, Instance};
use crate::machine::{Agent, Image, Images, Machine, System};
use crate::sinks::{BlockCursor, Consumers};
use crate::source::Span;
use crate::value::{Assumptions, Kind, PieceKind, Value};

/// A block that can boot more images than this has an unknown one.
const MOST_IMAGES: usize = 16;
/// A longer text is not the name of an image.
const LONGEST_NAME: usize = 1024;

#[derive(Clone, Default)]
pub(super) struct MachineValues {
    platform: String,
    windows_agent: Option<Agent>,
    /// The images that the block can boot. One stands for all that behave alike.
    images: Vec<Image>,
    /// A position in `images`, or null where the image is not known.
    chosen: Option<Value>,
    /// A startup script could install what the image lacks.
    may_get_agent: bool,
    metadata: Option<Box<MetadataOptions>>,
    defaults: Vec<Arc<str>>,
}

impl MachineValues {
    pub fn gather<'w>(
        evaluator: &mut Evaluator<'w>,
        known: &Images,
        sink: &Sink,
        cursor: &BlockCursor<'_, 'w>,
        instance: &Instance<'w>,
        consumers: &Consumers<'w>,
    ) -> Self {
        let platform = sink.platform();
        let mut values = Self {
            platform: platform.to_owned(),
            windows_agent: windows_agent(sink),
            ..Self::default()
        };
        let mut found = ImageNames::default();
        let ((), defaults) = evaluator.aside(|evaluator| {
            found.read_sink(evaluator, platform, cursor, instance);
            if let Some(machine) = consumers.only_machine_of(evaluator, instance) {
                found.read_block(evaluator, &machine, &Assumptions::default());
            }
            if platform == "EC2" {
                values.metadata = Some(MetadataOptions::of(evaluator, instance).into());
            }
        });
        values.defaults = defaults;
        values.choose_image(known, found, cursor.block.header());
        let is_user_data = sink
            .as_payload()
            .is_some_and(|it| it.guest == Guest::CloudInit);
        if is_user_data
            && values
                .images
                .iter()
                .any(|image| image.family.agent == Some(Agent::None))
        {
            (values.may_get_agent, _) =
                evaluator.aside(|evaluator| may_have_startup_script(evaluator, instance));
        }
        values
    }

    /// A machine whose images are added one by one.
    pub fn on_ec2(metadata: MetadataOptions) -> Self {
        Self {
            platform: "EC2".to_owned(),
            windows_agent: Some(Agent::Ec2Launch),
            metadata: Some(metadata.into()),
            ..Self::default()
        }
    }

    /// `fallback` is the evidence for a name that has no place of its own.
    fn choose_image(&mut self, known: &Images, found: ImageNames, fallback: Span) {
        let split = Value::tuple(found.names).variants(&Assumptions::default(), MOST_IMAGES);
        if split.were_widened {
            return;
        }
        for (when, names) in split.each {
            let names = names.as_items().unwrap_or_default();
            self.add_image(&when, recognise(known, &self.platform, names, fallback));
        }
    }

    /// The machine has this image where the assumptions hold.
    pub fn add_image(&mut self, when: &Assumptions, image: Option<Image>) {
        let Some(image) = image else {
            return;
        };
        let is_same = |other: &Image| other.behaves_like(&image);
        let position = self
            .images
            .iter()
            .position(is_same)
            .unwrap_or(self.images.len());
        if position == self.images.len() {
            self.images.push(image);
        }
        let elsewhere = self.chosen.take().unwrap_or_else(Value::null);
        self.chosen = Some(Value::only_if(when, position.into(), &elsewhere));
    }

    pub fn values_mut(&mut self) -> Vec<&mut Value> {
        let mut values: Vec<&mut Value> = self.chosen.iter_mut().collect();
        if let Some(metadata) = &mut self.metadata {
            values.extend(metadata.values_mut());
        }
        values
    }

    fn chosen_image(&self) -> Option<&Image> {
        let Kind::Number(position) = &self.chosen.as_ref()?.kind else {
            return None;
        };
        self.images.get(usize::try_from(position.as_i64()?).ok()?)
    }

    /// `assigned` is the image that a service gives the machine, if it names none of its own.
    pub fn machine(&self, assigned: Option<Image>) -> Machine {
        let image = assigned.or_else(|| self.chosen_image().cloned());
        let family = image.as_ref().map(|image| &image.family);
        let agent = family.and_then(|family| match family.agent {
            Some(Agent::None) if self.may_get_agent => None,
            None if family.system == System::Windows => self.windows_agent,
            agent => agent,
        });
        let default_user = family.and_then(|family| family.default_user(&self.platform));
        let metadata = self.metadata.as_deref();
        Machine {
            agent,
            default_user: default_user.map(str::to_owned),
            metadata: metadata
                .map(|options| options.service(image.as_ref()))
                .unwrap_or_default(),
            defaults: self.defaults.clone(),
            image,
        }
    }
}

fn windows_agent(sink: &Sink) -> Option<Agent> {
    match sink.as_payload()?.windows_agent {
        WindowsAgent::Native if sink.platform() == "EC2" => Some(Agent::Ec2Launch),
        WindowsAgent::Native => None,
        WindowsAgent::Cloudbase => Some(Agent::Cloudbase),
        WindowsAgent::None => Some(Agent::None),
    }
}

/// The image that some names mean. They hold no choice.
pub(super) fn recognise(
    known: &Images,
    platform: &str,
    names: &[Value],
    fallback: Span,
) -> Option<Image> {
    let texts: Vec<String> = names.iter().map(with_stars).collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let (family, position) = known.recognise(&texts, platform)?;
    let name = &names[position];
    let is_secret = name.summary().secrecy.is_secret();
    // A URL may hold a password or a signature, so only its file's name is shown.
    let shown = match texts[position].split_once("://") {
        Some((_, rest)) => rest.split('?').next()?.rsplit('/').next()?,
        None => texts[position],
    };
    Some(Image {
        lacks_pipefail: family.lacks_pipefail(&texts),
        family,
        name: (!is_secret).then(|| crate::wording::excerpt(shown)),
        span: name.origin.span.unwrap_or(fallback),
    })
}

/// A name with `*` for each hole.
fn with_stars(name: &Value) -> String {
    let mut shown = String::new();
    for piece in name.as_text().map_or(&[][..], |text| text.pieces()) {
        match &piece.kind {
            PieceKind::Known(known) => shown += known.as_str(),
            _ => shown.push('*'),
        }
        if shown.len() > LONGEST_NAME {
            return String::new();
        }
    }
    shown
}
