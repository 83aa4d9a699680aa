//! Questions about the JSON report.

use serde_json::Value;

use super::Output;

pub struct Report {
    pub json: Value,
    pub output: Output,
}

impl Report {
    #[track_caller]
    pub fn parse(output: Output) -> Self {
        match serde_json::from_str(&output.stdout) {
            Ok(json) => Self { json, output },
            Err(error) => panic!("the output is no report ({error}):\n{output}"),
        }
    }

    #[track_caller]
    pub fn assert_code(&self, code: i32) -> &Self {
        self.output.assert_code(code);
        self
    }

    pub fn apps(&self) -> &[Value] {
        list(&self.json["applications"])
    }

    /// The names of the selected apps and sets, sorted.
    pub fn app_names(&self) -> Vec<&str> {
        sorted(self.apps().iter().map(|app| text(&app["name"])))
    }

    #[track_caller]
    pub fn app(&self, name: &str) -> &Value {
        match self.apps().iter().find(|app| app["name"] == name) {
            Some(app) => app,
            None => panic!("no app {name} in:\n{}", self.output),
        }
    }

    /// Every changed resource as `app: modified Kind/name`, sorted. A rename gives two lines.
    pub fn changes(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for app in self.apps() {
            for resource in list(&app["resources"]) {
                let (app, kind) = (text(&app["name"]), text(&resource["kind"]));
                let mut add = |status, name| lines.push(format!("{app}: {status} {kind}/{name}"));
                match resource["renamedFrom"].as_str() {
                    Some(old_name) => {
                        add("removed", old_name);
                        add("added", text(&resource["name"]));
                    }
                    None => add(text(&resource["status"]), text(&resource["name"])),
                }
            }
        }
        sorted(lines)
    }

    /// The changed resources of all apps.
    pub fn resources(&self) -> impl Iterator<Item = &Value> {
        self.of_every_app("resources")
    }

    /// The first changed resource that goes by `Kind/name`.
    #[track_caller]
    pub fn resource(&self, kind_and_name: &str) -> &Value {
        let (kind, name) = kind_and_name.split_once('/').unwrap();
        let mut resources = self.resources();
        match resources.find(|it| it["kind"] == kind && it["name"] == name) {
            Some(resource) => resource,
            None => panic!("no change to {kind_and_name} in:\n{}", self.output),
        }
    }

    /// The changed fields of all resources.
    pub fn fields(&self) -> impl Iterator<Item = &Value> {
        self.resources().flat_map(|it| list(&it["changes"]))
    }

    /// The codes of all findings, sorted.
    pub fn findings(&self) -> Vec<&str> {
        sorted(self.of_every_app("findings").map(|it| text(&it["code"])))
    }

    /// The messages of all findings, a line each.
    pub fn finding_messages(&self) -> String {
        Vec::from_iter(self.of_every_app("findings").map(|it| text(&it["message"]))).join("\n")
    }

    /// The message of the first finding with this code.
    #[track_caller]
    pub fn finding(&self, code: &str) -> &str {
        match self.of_every_app("findings").find(|it| it["code"] == code) {
            Some(finding) => text(&finding["message"]),
            None => panic!("no finding {code} in:\n{}", self.output),
        }
    }

    /// The names of the apps whose status is `error`, sorted.
    pub fn failed(&self) -> Vec<&str> {
        let failed = self.apps().iter().filter(|app| app["status"] == "error");
        sorted(failed.map(|app| text(&app["name"])))
    }

    /// The message and hint of every app's errors, a line each.
    pub fn errors(&self) -> String {
        let errors = self.of_every_app("errors");
        let lines = errors.flat_map(|error| [text(&error["message"]), text(&error["hint"])]);
        Vec::from_iter(lines).join("\n")
    }

    /// The codes of the gaps, sorted.
    pub fn gaps(&self) -> Vec<&str> {
        sorted(list(&self.json["gaps"]).iter().map(|it| text(&it["code"])))
    }

    /// The run's warnings, a line each.
    pub fn warnings(&self) -> String {
        Vec::from_iter(list(&self.json["warnings"]).iter().map(text)).join("\n")
    }

    fn of_every_app(&self, key: &'static str) -> impl Iterator<Item = &Value> {
        self.apps().iter().flat_map(move |app| list(&app[key]))
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().expect("lists are always present")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}
