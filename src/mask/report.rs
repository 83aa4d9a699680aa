//! Where the texts of each kind of result are. Each struct is taken apart without `..`, so that a
//! new field does not compile until someone has said whether it can hold a secret.

use serde_json::Value;

use super::masks::{MASK, Masks};
use super::scrubber::Scrubber;
use crate::error::Error;
use crate::manifest::ResourceId;
use crate::report::{
    AppError, AppId, AppReport, Cause, Caveats, Change, Destination, Drift, Environment,
    EnvironmentError, Finding, Gap, Placement, Report, ResourceDiff, Warning,
};

pub trait Maskable {
    fn mask(&mut self, scrubber: &mut Scrubber);
}

/// A message or a name.
impl Maskable for String {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        *self = scrubber.message(self, MASK);
    }
}

/// An object that has been through [`super::Masker::object`].
impl Maskable for Value {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        mask_sides([Some(self), None], &mut [], scrubber);
    }
}

impl<T: Maskable> Maskable for Vec<T> {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        self.iter_mut().for_each(|item| item.mask(scrubber));
    }
}

impl<T: Maskable> Maskable for Option<T> {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        self.iter_mut().for_each(|item| item.mask(scrubber));
    }
}

impl<T: Maskable> Maskable for Result<T, Error> {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        match self {
            Ok(value) => value.mask(scrubber),
            Err(error) => error.mask(scrubber),
        }
    }
}

impl<A: Maskable, B: Maskable> Maskable for (A, B) {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        self.0.mask(scrubber);
        self.1.mask(scrubber);
    }
}

impl Maskable for Error {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        self.message.mask(scrubber);
        self.hint.mask(scrubber);
    }
}

impl Maskable for Warning {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        self.message.mask(scrubber);
        self.hint.mask(scrubber);
        self.path.mask(scrubber);
    }
}

impl Maskable for Report {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        let Self {
            environments,
            applications,
            caveats,
            no_effect,
            complete: _,
            schema_version: _,
            mode: _,
            base: _,
            target: _,
            summary: _,
        } = self;
        environments.mask(scrubber);
        applications.mask(scrubber);
        caveats.mask(scrubber);
        no_effect.mask(scrubber);
    }
}

impl Maskable for Environment {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        // Its name is from the config file, and `--fail-on` looks for it.
        let Self {
            error,
            name: _,
            status: _,
            complete: _,
            mode: _,
            base: _,
            summary: _,
        } = self;
        if let Some(EnvironmentError { message, hint }) = error {
            message.mask(scrubber);
            hint.mask(scrubber);
        }
    }
}

impl Maskable for Placement {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        let Self {
            project,
            destination,
            qualifier,
            environment: _,
        } = self;
        project.mask(scrubber);
        qualifier.mask(scrubber);
        if let Some(Destination {
            server,
            name,
            namespace,
        }) = destination
        {
            for text in [server, name, namespace] {
                text.mask(scrubber);
            }
        }
    }
}

impl Maskable for Box<Drift> {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        let Drift {
            set_by,
            set_at: _,
            undone_by: _,
        } = &mut **self;
        set_by.mask(scrubber);
    }
}

impl Maskable for Caveats {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        let Self { gaps, warnings } = self;
        for Gap {
            message,
            hint,
            applications,
            code: _,
        } in gaps
        {
            message.mask(scrubber);
            hint.mask(scrubber);
            applications.mask(scrubber);
        }
        warnings.mask(scrubber);
    }
}

impl Maskable for AppReport {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        let Self {
            id,
            placement,
            parent,
            reasons,
            spec_changes,
            errors,
            findings,
            resources,
            status: _,
            auto_sync: _,
            hidden_changes: _,
        } = self;
        id.mask(scrubber);
        placement.mask(scrubber);
        parent.mask(scrubber);
        reasons.mask(scrubber);
        mask_sides([None, None], spec_changes, scrubber);
        errors.mask(scrubber);
        findings.mask(scrubber);
        resources.mask(scrubber);
    }
}

impl Maskable for AppId {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        self.namespace.mask(scrubber);
        self.name.mask(scrubber);
    }
}

impl Maskable for ResourceId {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        self.namespace.mask(scrubber);
        self.name.mask(scrubber);
    }
}

impl Maskable for AppError {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        self.message.mask(scrubber);
        self.hint.mask(scrubber);
    }
}

impl Maskable for Cause {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        let Self { file, key, line: _ } = self;
        file.mask(scrubber);
        key.mask(scrubber);
    }
}

impl Maskable for Finding {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        self.message.mask(scrubber);
        self.resource.mask(scrubber);
    }
}

impl Maskable for ResourceDiff {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        let addresses = self.shared_addresses();
        let Self {
            group,
            version,
            kind,
            namespace,
            name,
            renamed_from,
            replaces,
            moved_from,
            moved_to,
            causes,
            drift,
            hook_phases,
            old,
            new,
            changes,
            status: _,
            prune: _,
            origin: _,
        } = self;
        for text in [group, version, kind, namespace, name] {
            text.mask(scrubber);
        }
        for text in [renamed_from, replaces, moved_from, moved_to] {
            text.mask(scrubber);
        }
        causes.mask(scrubber);
        drift.mask(scrubber);
        hook_phases.mask(scrubber);
        if let Some([_, masked]) = addresses.and_then(|it| scrubber.shared.get(&it)) {
            (*old, *new, *changes) = masked.clone();
            return;
        }
        let original = addresses.map(|it| (it, (old.clone(), new.clone(), changes.clone())));
        mask_sides([old.as_deref_mut(), new.as_deref_mut()], changes, scrubber);
        if let Some((addresses, original)) = original {
            let masked = (old.clone(), new.clone(), changes.clone());
            scrubber.shared.insert(addresses, [original, masked]);
        }
    }
}

/// Masks the old side and then the new one, so that a value that differs still reads as changed.
fn mask_sides(objects: [Option<&mut Value>; 2], changes: &mut [Change], scrubber: &mut Scrubber) {
    scrubber.masks = Masks::default();
    for (object, is_new) in objects.into_iter().zip([false, true]) {
        object.into_iter().for_each(|it| scrubber.value("", it));
        for change in changes.iter_mut() {
            let Change {
                path,
                pointer,
                old,
                new,
                causes,
                drift,
                kind: _,
                origin: _,
            } = change;
            if let Some(value) = if is_new { &mut *new } else { old } {
                scrubber.value(&field_of(pointer), value);
            }
            // The pointer is into the new object, or into the old one for a removal.
            if is_new == new.is_some() {
                for text in [path, pointer] {
                    *text = scrubber.text("", text).unwrap_or(std::mem::take(text));
                }
                causes.mask(scrubber);
                drift.mask(scrubber);
            }
        }
        scrubber.masks.start_new_side();
    }
}

/// The last name in a JSON pointer.
fn field_of(pointer: &str) -> String {
    let mut steps = pointer.rsplit('/');
    let name = steps.find(|step| step.parse::<usize>().is_err());
    name.unwrap_or("").replace("~1", "/").replace("~0", "~")
}
