//! `.Capabilities`: the versions of Kubernetes and of Helm, and the APIs.

use super::request::Request;
use super::version::Version;
use crate::error::Result;
use crate::template::Param::{Any, Str};
use crate::template::{Args, Element, Function, List, NamedType, Struct, Value, ok, unsupported};

/// Stands for helm's commit and its Go version. Charts print `.Capabilities` to test its shape.
pub const UNKNOWN_BUILD: &str = "unknown-build-of-helm";

const KNOWN_APIS: &str = include_str!("api_versions.txt");

/// Declares a type under the package that has it in Helm 3, and the one in Helm 4.
macro_rules! in_both {
    ($prefix:literal, $name:literal, $methods:expr) => {
        [
            NamedType {
                name: concat!($prefix, "chartutil.", $name),
                methods: $methods,
            },
            NamedType {
                name: concat!($prefix, "common.", $name),
                methods: $methods,
            },
        ]
    };
}
pub(super) use in_both;

static CAPABILITIES: [NamedType; 2] = in_both!("*", "Capabilities", &[COPY]);
static KUBE_VERSION: [NamedType; 2] = in_both!("", "KubeVersion", &[GIT_VERSION, STRING]);
static VERSION_SET: [NamedType; 2] = in_both!("", "VersionSet", &[HAS]);
static BUILD_INFO: NamedType = NamedType {
    name: "version.BuildInfo",
    methods: &[
        unknown("GitCommit"),
        unknown("GitTreeState"),
        unknown("GoVersion"),
    ],
};

const COPY: Function = Function::new("Copy", &[Any], |a| Ok(a.value(0).clone()));
const GIT_VERSION: Function = Function::new("GitVersion", &[Any], version_field);
const STRING: Function = Function::new("String", &[Any], version_field);
const HAS: Function = Function::new("Has", &[Any, Str], |a| {
    let apis = a.value(0).as_list().map_or(&[][..], List::items);
    a.charge(apis.len())?;
    ok(apis.contains(a.value(1)))
});

const fn unknown(name: &'static str) -> Function {
    Function::new(name, &[Any], |_| {
        Err(unsupported("reading how helm was built"))
    })
}

fn version_field(args: &Args) -> Result<Value> {
    let fields = args.object(0).and_then(|object| object.as_struct());
    let version = fields.and_then(|fields| fields.field("Version"));
    Ok(version.cloned().unwrap_or(Value::Nil))
}

pub struct Capabilities<'a> {
    version: Version,
    /// With its `v`.
    pub kube_version: String,
    extra_apis: &'a [String],
}

impl<'a> Capabilities<'a> {
    pub fn new(version: Version, request: &Request<'a>) -> Result<Self> {
        let default = format!("1.{}.0", version.kubernetes());
        let given = request.kube_version.unwrap_or(&default);
        let is_number = |part: &str| part.parse::<u32>().is_ok_and(|n| n.to_string() == part);
        let kube_version = match given.split('.').count() {
            2 | 3 if !given.split('.').all(is_number) => None,
            2 if !version.is_at_least(3, 19, 0) => Some(format!("v{given}.0")),
            2 | 3 => Some(format!("v{given}")),
            _ => None,
        };
        // Helm reads each as a line of CSV.
        let is_odd = |api: &&String| api.is_empty() || api.contains([',', '"', '\n', '\r']);
        if let Some(api) = request.api_versions.iter().find(is_odd) {
            return Err(unsupported(format_args!("the API version {api:?}")));
        }
        Ok(Self {
            version,
            kube_version: kube_version
                .ok_or_else(|| unsupported(format_args!("the Kubernetes version {given}")))?,
            extra_apis: request.api_versions,
        })
    }

    pub fn value(&self) -> Value {
        let fields = vec![
            ("KubeVersion", self.kubernetes()),
            ("APIVersions", self.apis()),
            ("HelmVersion", self.helm()),
        ];
        Value::from(Struct {
            named: &CAPABILITIES[usize::from(self.version.is_4())],
            text: Some(format!("&{}", braced(&fields))),
            printed: None,
            json: fields.clone(),
            fields,
            is_traced: true,
        })
    }

    fn kubernetes(&self) -> Value {
        let mut numbers = self.kube_version[1..].split('.');
        let fields = vec![
            ("Version", self.kube_version.as_str().into()),
            ("Major", numbers.next().unwrap_or_default().into()),
            ("Minor", numbers.next().unwrap_or_default().into()),
        ];
        // Helm 4 keeps the version twice.
        let repeated = &fields[..usize::from(self.version.is_4())];
        Value::from(Struct {
            named: &KUBE_VERSION[usize::from(self.version.is_4())],
            text: Some(braced(&[repeated, &fields].concat())),
            printed: Some(self.kube_version.clone()),
            json: fields.clone(),
            fields,
            is_traced: false,
        })
    }

    fn apis(&self) -> Value {
        let libraries = self.version.kubernetes();
        let known = KNOWN_APIS.lines().filter(|line| !line.starts_with('#'));
        let known = known.filter_map(|line| {
            let mut words = line.split(' ');
            let api = words.next()?;
            let mut bound = || {
                words
                    .next()
                    .and_then(|n| n.parse().ok())
                    .unwrap_or(libraries)
            };
            (bound()..=bound()).contains(&libraries).then_some(api)
        });
        let all = known.chain(self.extra_apis.iter().map(String::as_str));
        let named = &VERSION_SET[usize::from(self.version.is_4())];
        List::of_type(Some(named), Element::String, all.map(Value::from).collect()).into()
    }

    fn helm(&self) -> Value {
        let version = Value::from(self.version.to_string());
        let mut fields = vec![("Version", version.clone())];
        let mut json = vec![
            ("version", version),
            ("git_commit", UNKNOWN_BUILD.into()),
            ("git_tree_state", "clean".into()),
            ("go_version", UNKNOWN_BUILD.into()),
        ];
        if self.version.is_4() {
            let client = Value::from(format!("v1.{}", self.version.kubernetes()));
            fields.push(("KubeClientVersion", client.clone()));
            json.push(("kube_client_version", client));
        }
        Value::from(Struct {
            named: &BUILD_INFO,
            text: Some(braced(&json)),
            printed: None,
            json,
            fields,
            is_traced: false,
        })
    }
}

/// A struct as Go prints it.
fn braced(fields: &[(&str, Value)]) -> String {
    let values: Vec<_> = fields.iter().map(|field| field.1.to_string()).collect();
    format!("{{{}}}", values.join(" "))
}
