//! What follows the `#` in a link to a part of the page.

use std::collections::HashMap;

/// Gives out addresses that are readable, need no escaping, and stay the same from run to run.
#[derive(Default)]
pub struct Addresses {
    uses: HashMap<String, usize>,
}

impl Addresses {
    pub fn take(&mut self, steps: &[&str]) -> String {
        let plain = |step: &&str| {
            let words = step.split(|it: char| !it.is_ascii_alphanumeric() && !"-_./:".contains(it));
            Vec::from_iter(words.filter(|word| !word.is_empty())).join("-")
        };
        let steps = steps.iter().map(plain).filter(|step| !step.is_empty());
        let address = Vec::from_iter(steps).join("/");
        let uses = self.uses.entry(address.clone()).or_default();
        *uses += 1;
        match *uses {
            1 => address,
            number => format!("{address}~{number}"),
        }
    }
}

pub struct Link {
    pub address: String,
    pub text: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_read_alike_get_different_addresses() {
        let mut addresses = Addresses::default();
        let taken =
            ["web (prod)", "web?prod", "web-prod~2"].map(|it| addresses.take(&["app", "", it]));
        assert_eq!(taken, ["app/web-prod", "app/web-prod~2", "app/web-prod-2"]);
    }
}
