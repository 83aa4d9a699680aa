//! What the real helm cannot be compared with: limits, the trace, and what is handed over.

use super::comparison::{Offline, request};
use crate::error::{ErrorKind, Result};
use crate::helm::{self, Loader, Output, Version};
use crate::parallel;
use crate::template::Chance;

fn render_files(templates: &[(&str, &str)], chance: Chance) -> Result<Output> {
    let metadata = [("Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")];
    let files = metadata.iter().chain(templates);
    let files = files.map(|(name, text)| ((*name).to_owned(), text.as_bytes().into()));
    let chart = Loader::new(Version::nearest("4.2.0")).load(files.collect(), Vec::new())?;
    let render = || helm::render(&chart, &request(chance), &Offline);
    // With the stack that the program's own threads have.
    std::thread::scope(|scope| parallel::spawn(scope, render).join())
}

fn render(template: &str) -> Result<Output> {
    render_files(&[("templates/a.yaml", template)], Chance::Fixed(0))
}

#[test]
fn a_runaway_template_meets_a_limit() {
    for (template, limit) in [
        (
            "{{ define `a` }}{{ include `a` . }}{{ end }}{{ include `a` . }}",
            "1000 levels",
        ),
        (
            "{{ define `a` }}{{ template `a` . }}{{ end }}{{ template `a` . }}",
            "1000 levels",
        ),
        ("{{ $t := `{{ tpl . . }}` }}{{ tpl $t $t }}", "1000 levels"),
        (
            "{{ range until 9999 }}{{ repeat 9999 `a` }}{{ end }}",
            "16 MiB",
        ),
        ("{{ range 1000000000000 }}{{ end }}", "8 million steps"),
    ] {
        let error = render(template).err().unwrap();
        assert_eq!(error.kind, ErrorKind::Limit, "{error}");
        assert!(
            error.message.starts_with("app/templates/a.yaml:1:"),
            "{error}"
        );
        assert!(
            error.message.contains(limit) && error.message.len() < 1000,
            "{error}"
        );
    }
}

#[test]
fn what_cannot_be_vouched_for_is_unsupported() {
    for template in [
        "# {{ fromToml `a = 1` }}",
        "# {{ (fromYaml `a: [`).Error }}",
        "# {{ .Capabilities.HelmVersion.GoVersion }}",
        "# {{ toString .Capabilities }}",
        "# {{ trunc 1 `é` | upper }}",
        "# {{ (now).Truncate 1 }}",
        "Kind: A",
    ] {
        let kind = render(template).err().map(|error| error.kind);
        assert_eq!(kind, Some(ErrorKind::Unsupported), "{template}");
    }
}

#[test]
fn only_what_ran_is_traced() {
    let calls =
        "{{ lookup `v1` `Secret` `` `` }}{{ now }}{{ uuidv4 }}{{ .Capabilities.KubeVersion }}";
    let ran = render(&format!("# {calls}")).unwrap().trace;
    assert_eq!(ran.traced_call.as_deref(), Some("app/templates/a.yaml"));
    assert!(ran.may_vary() && ran.reads_clock && ran.traced_read);
    let dead = format!("{{{{ if false }}}}{calls}{{{{ end }}}}");
    let files = [("templates/a.yaml", &*dead), ("templates/NOTES.txt", calls)];
    assert_eq!(
        render_files(&files, Chance::Fixed(0)).unwrap().trace,
        Default::default()
    );
}

#[test]
fn keys_vary_unless_their_order_is_lost() {
    let varies = |template| render(template).unwrap().trace.may_vary();
    assert!(varies("# {{ keys .Release }}"));
    assert!(varies(
        "# {{ $k := keys .Release }}{{ sortAlpha $k }}{{ $k }}"
    ));
    assert!(!varies(
        "# {{ keys .Release | sortAlpha }} {{ len (values .Release) }}"
    ));
}

#[test]
fn a_stand_in_changes_with_its_inputs_and_with_nothing_else() {
    let text = |call: &str, chance| {
        let template = format!("# {{{{ {call} | toJson }}}}");
        render_files(&[("templates/a.yaml", &template)], chance)
            .unwrap()
            .text
    };
    for call in [
        "genSignedCert `a` nil (list `HOST`) 1 (genCA `ca` 1)",
        "encryptAES `key` `HOST`",
        "shuffle `HOST.example`",
    ] {
        let fixed = text(call, Chance::Fixed(0));
        assert_eq!(fixed, text(call, Chance::Fixed(3600)));
        assert_ne!(fixed, text(call, Chance::Shifted(0)));
        assert_ne!(
            fixed,
            text(&call.replace("HOST", "other"), Chance::Fixed(0))
        );
    }
    assert!(text("eq uuidv4 uuidv4", Chance::Fixed(0)).contains("false"));
}

#[test]
fn every_helm_that_argo_cd_bundles_is_vouched_for() {
    for argocd in [
        "2.14.0", "3.0.0", "3.1.0", "3.2.0", "3.3.0", "3.4.0", "3.5.1",
    ] {
        let helm = crate::argocd::bundled::Bundled::by(argocd).unwrap().helm;
        assert!(Version::vouched(&helm.to_string()).is_some(), "{helm}");
    }
    for other in [
        "v3.15.4",
        "v3.18.0",
        "v3.19.5",
        "v4.2.0-rc.1",
        "v4.2.4",
        "v5.0.0",
        "main",
    ] {
        assert_eq!(Version::vouched(other), None);
    }
}
