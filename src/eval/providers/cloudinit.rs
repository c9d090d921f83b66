//! The MIME archive that `cloudinit_config` and `template_cloudinit_config` render.

use crate::eval::comparisons::equality_guard;
use crate::eval::operators::Reach;
use crate::eval::{Evaluated, Evaluator, Instance, Nested};
use crate::value::{
    Bounds, Charset, Codec, EvalError, Guard, Hole, Material, Origin, Text, TextBuilder, Value,
};

impl<'w> Evaluator<'w> {
    pub(super) fn cloudinit_config(&mut self, config: &Instance<'w>) -> Evaluated {
        let header = config.definition.header();
        if config.definition.blocks("part").is_empty() {
            return Err(EvalError::Refused {
                message: "the provider refuses a cloudinit_config with no part",
                remedy: "Add a `part` block with its `content`",
                span: header,
            });
        }
        let origin = Origin::at(header);
        let written = |text: &str| Text::computed(text, origin.clone());
        let boundary = self.argument_of(&config.definition, "boundary", &config.env)?;
        let boundary = text_or(&boundary, &written("MIMEBOUNDARY"), Text::clone)?;

        let mut archive = TextBuilder::default();
        for text in [
            &written("Content-Type: multipart/mixed; boundary=\""),
            &boundary,
            &written("\"\nMIME-Version: 1.0\r\n\r\n"),
        ] {
            archive.append(text);
        }
        for part in self.nested_blocks(&config.definition, "part", &config.env) {
            let mut text = Value::from(self.mime_part(&part, &boundary).map(Value::from));
            for (guard, side) in part.assumptions.iter().rev() {
                let absent = Value::from(Text::default());
                text = if *side {
                    Value::choice(guard, text, absent)
                } else {
                    Value::choice(guard, absent, text)
                };
            }
            archive.append(&text.to_text()?);
        }
        archive.append(&Text::concat([
            &written("--"),
            &boundary,
            &written("--\r\n"),
        ]));
        let archive = archive.finish();

        let mut flag = |name| {
            let value = self.argument_of(&config.definition, name, &config.env)?;
            let value = value.map_sides(&mut |side| {
                if side.is_null() {
                    true.into()
                } else {
                    side.clone()
                }
            });
            self.as_truth(&value, value.origin.span.unwrap_or(header))
        };
        let flags = [flag("gzip")?, flag("base64_encode")?];
        // Whoever sets unknown flags is told by the provider which ones go together.
        if flags[0].as_bool() == Some(true) && flags[1].as_bool() == Some(false) {
            let flag = config.definition.expr("base64_encode");
            return Err(EvalError::Refused {
                message: "the provider refuses gzip without base64, and gzip is on unless it is \
                          set to false",
                remedy: "Set `gzip = false`, or `base64_encode = true`",
                span: flag.map_or(header, |flag| flag.span),
            });
        }
        self.split(&flags, Reach::Top, &mut |_, flags| {
            let encoded =
                |codec| Ok(Text::layer(codec, archive.clone(), Origin::at(header)).into());
            match (
                flags[0].as_bool() == Some(true),
                flags[1].as_bool() == Some(true),
            ) {
                (true, true) => encoded(Codec::Base64Gzip { flushed: false }),
                (false, true) => encoded(Codec::Base64),
                (false, false) => Ok(archive.clone().into()),
                (true, false) => Err(EvalError::invalid("gzip needs base64_encode").at(header)),
            }
        })
    }

    /// A part from its boundary line to the line break before the next.
    fn mime_part(&mut self, part: &Nested<'w>, boundary: &Text) -> Result<Text, EvalError> {
        let origin = Origin::at(part.definition.header());
        if let Some(reason) = &part.repeats {
            let parts = reason.derive("parts").into_text(Bounds::ANY, Charset::Any);
            return Ok(Text::hole(
                Hole {
                    material: Some(Material::Lines),
                    ..parts
                },
                origin,
            ));
        }
        if part.definition.expr("content").is_none() {
            return Err(EvalError::Refused {
                message: "the provider refuses a part with no content",
                remedy: "Set `content`",
                span: part.definition.header(),
            });
        }
        let written = |text: &str| Text::computed(text, origin.clone());
        let mut argument = |name| self.argument_of(&part.definition, name, &part.env);
        let mut header = |name, before: &str, after: &str, default: &str| {
            text_or(&argument(name)?, &written(default), |value| {
                Text::concat([&written(before), value, &written(after)])
            })
        };
        // The provider writes the headers in alphabetical order.
        let pieces = [
            written("--"),
            boundary.clone(),
            written("\r\n"),
            header(
                "filename",
                "Content-Disposition: attachment; filename=\"",
                "\"\r\n",
                "",
            )?,
            written("Content-Transfer-Encoding: 7bit\r\n"),
            header(
                "content_type",
                "Content-Type: ",
                "\r\n",
                "Content-Type: text/plain\r\n",
            )?,
            written("Mime-Version: 1.0\r\n"),
            header("merge_type", "X-Merge-Type: ", "\r\n", "")?,
            written("\r\n"),
            argument("content")?.to_text()?,
            written("\r\n"),
        ];
        Ok(Text::concat(&pieces))
    }
}

/// `wrap` of a value's text, or `default` where the value is null or empty.
fn text_or(value: &Value, default: &Text, wrap: impl Fn(&Text) -> Text) -> Result<Text, EvalError> {
    let result = value.map_sides(&mut |side| {
        if side.is_null() || side.as_str() == Some("") {
            return default.clone().into();
        }
        let text = match side.to_text() {
            Ok(text) => text,
            Err(error) => return Err(error).into(),
        };
        if text.length().min > 0 {
            return wrap(&text).into();
        }
        // Unknown text may turn out to be empty, so both results are possible.
        let label = side
            .holes()
            .first()
            .map_or("the value".into(), |hole| hole.label.clone());
        let is_empty = Guard {
            is_implied: true,
            ..equality_guard(side, &"".into(), &label, "\"\"")
        };
        Value::choice(&is_empty.into(), default.clone().into(), wrap(&text).into())
    });
    result.to_text()
}
