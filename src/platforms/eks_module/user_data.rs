//! A node group's user data. Of the module's own lines, only those are written that decide how the
//! hooks are read, so the size is a lower bound.

use super::groups::{Hook, NodeGroup};
use super::recipe::{NodeLayout, Recipe};
use crate::platforms::obstacle::is_unset;
use crate::sinks::members;
use crate::value::{Bounds, Cause, Charset, Hole, Material, Origin, Text, TextBuilder, Value};

/// In the module's own text, this stands for one of the cluster's settings.
const SETTING: char = '@';
const BOUNDARY: &str = "MIMEBOUNDARY";

/// Null where the module writes nothing.
pub fn render(group: &NodeGroup, recipe: &Recipe) -> Value {
    let writer = UserDataWriter {
        group,
        origin: Origin::at(group.span),
    };
    if recipe.template_is_off.is_some() {
        return Value::null();
    }
    if recipe.bootstraps {
        return writer.with_bootstrap(recipe).into();
    }
    let Some(hook) = Hook::ALL.into_iter().find(|hook| recipe.uses(*hook)) else {
        return Value::null();
    };
    group.hook(hook).map_sides(&mut |side| match recipe.layout {
        _ if is_unset(side) => Value::null(),
        NodeLayout::BootstrapScript => writer
            .archive(&[writer.typed_part("text/x-shellscript", &text_of(side))])
            .into(),
        NodeLayout::Nodeadm => writer.archive(&[writer.parts(side)]).into(),
        NodeLayout::Bottlerocket | NodeLayout::Windows => side.clone(),
    })
}

struct UserDataWriter<'a> {
    group: &'a NodeGroup,
    origin: Origin,
}

impl UserDataWriter<'_> {
    fn with_bootstrap(&self, recipe: &Recipe) -> Text {
        let hook = |hook| text_of(self.group.hook(hook));
        let around_hooks = |[start, command, rest, end]: [&str; 4]| {
            Text::concat(&[
                self.own(start),
                hook(Hook::PreBootstrap),
                self.own(command),
                hook(Hook::ExtraArguments),
                self.own(rest),
                hook(Hook::PostBootstrap),
                self.own(end),
            ])
        };
        match recipe.layout {
            NodeLayout::BootstrapScript => around_hooks([
                "#!/bin/bash\nset -e\n",
                "B64_CLUSTER_CA=@\nAPI_SERVER_URL=@\n/etc/eks/bootstrap.sh @ ",
                " --b64-cluster-ca $B64_CLUSTER_CA --apiserver-endpoint $API_SERVER_URL\n",
                "",
            ]),
            NodeLayout::Windows => around_hooks([
                "<powershell>\n",
                "[string]$EKSBinDir = \"@\"\n[string]$EKSBootstrapScriptFile = \"@\"\n& $EKSBootstrapScriptFile -EKSClusterName @ ",
                " 3>&1\n$LastError = @\n",
                "</powershell>\n",
            ]),
            NodeLayout::Bottlerocket => {
                let cluster = "[settings.kubernetes]\n\"cluster-name\" = \"@\"\n\"api-server\" = \"@\"\n\"cluster-certificate\" = \"@\"\n";
                Text::concat(&[self.own(cluster), hook(Hook::ExtraArguments)])
            }
            NodeLayout::Nodeadm => {
                let config = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  cluster:\n    name: @\n    apiServerEndpoint: @\n    certificateAuthority: @\n    cidr: @\n";
                let parts = |hook| {
                    if recipe.uses(hook) {
                        self.parts(self.group.hook(hook))
                    } else {
                        Text::default()
                    }
                };
                let own = self.typed_part("application/node.eks.aws", &self.own(config));
                self.archive(&[parts(Hook::PreNodeadm), own, parts(Hook::PostNodeadm)])
            }
        }
    }

    fn own(&self, written: &str) -> Text {
        let mut text = TextBuilder::default();
        for (position, known) in written.split(SETTING).enumerate() {
            if position > 0 {
                let setting = Hole::new(
                    (written, position),
                    "the cluster's settings",
                    Cause::RemoteModule,
                );
                let setting = setting.into_text(Bounds::at_least(1), Charset::Word);
                text.append(&Text::hole(setting, self.origin.clone()));
            }
            text.append(&Text::computed(known, self.origin.clone()));
        }
        text.finish()
    }

    fn archive(&self, parts: &[Text]) -> Text {
        let start = format!(
            "Content-Type: multipart/mixed; boundary=\"{BOUNDARY}\"\nMIME-Version: 1.0\r\n\r\n"
        );
        Text::concat(&[
            self.own(&start),
            Text::concat(parts),
            self.own(&format!("--{BOUNDARY}--\r\n")),
        ])
    }

    fn typed_part(&self, content_type: &str, content: &Text) -> Text {
        self.part(
            &self.own(&format!("Content-Type: {content_type}\r\n")),
            content,
        )
    }

    fn part(&self, headers: &Text, content: &Text) -> Text {
        let start = self.own(&format!(
            "--{BOUNDARY}\r\nContent-Transfer-Encoding: 7bit\r\n"
        ));
        Text::concat([
            &start,
            headers,
            &self.own("\r\n"),
            content,
            &self.own("\r\n"),
        ])
    }

    /// The parts that a list of objects describes.
    fn parts(&self, list: &Value) -> Text {
        text_of(&list.map_sides(&mut |side| {
            if let Some(hole) = side.as_hole() {
                let lines = hole.derive("parts").into_text(Bounds::ANY, Charset::Any);
                return Text::hole(
                    Hole {
                        material: Some(Material::Lines),
                        ..lines
                    },
                    side.origin.clone(),
                )
                .into();
            }
            let items = side.as_items().unwrap_or_default().iter();
            let parts: Vec<Text> = items.map(|item| self.described_part(item)).collect();
            Text::concat(&parts).into()
        }))
    }

    fn described_part(&self, item: &Value) -> Text {
        let header = |key: &str, before: &str, after: &str| {
            text_of(&members::entry(item, key).map_sides(&mut |side| {
                if is_unset(side) {
                    return Value::null();
                }
                Text::concat(&[self.own(before), text_of(side), self.own(after)]).into()
            }))
        };
        let headers = Text::concat(&[
            header(
                "filename",
                "Content-Disposition: attachment; filename=\"",
                "\"\r\n",
            ),
            header("content_type", "Content-Type: ", "\r\n"),
            header("merge_type", "X-Merge-Type: ", "\r\n"),
        ]);
        self.part(&headers, &text_of(&members::entry(item, "content")))
    }
}

/// Null is no text.
fn text_of(value: &Value) -> Text {
    let value = value.map_sides(&mut |side| {
        if side.is_null() {
            Text::default().into()
        } else {
            side.clone()
        }
    });
    value.to_text().unwrap_or_else(Text::failure)
}
