//! Finds which keys of their data templates can read, without running them.
//!
//! Every branch is followed, through variables, `include` and `tpl`. Whatever cannot be followed
//! counts as read.

mod functions;
mod keys;
mod shapes;

use std::collections::{BTreeMap, BTreeSet};

pub use keys::{ANY, Keys};
pub use shapes::Shapes;

use super::function::Effect;
use super::syntax::{Choice, Command, Node, Operand, Pipeline, Term};
use super::{Template, Value};
use shapes::HOLE;

/// After this many operands, or at this depth, everything counts as read.
const MOST_STEPS: usize = 2_000_000;
const MOST_DEPTH: usize = 300;
/// How often a loop is followed while it keeps changing its variables.
const MOST_ROUNDS: usize = 3;
/// The methods of Helm's `.Values` that read all of it.
const METHODS: [&str; 4] = ["YAML", "Table", "PathValue", "Encode"];

/// All that some templates can depend on.
#[derive(Default)]
pub struct Footprint {
    pub keys: Keys,
    /// Those whose definitions they may call.
    pub files: BTreeSet<String>,
    /// Whether they read `.Files`.
    pub reads_files: bool,
    /// Whether they may change the data, which other templates then see.
    pub changes_data: bool,
}

#[derive(Default)]
pub struct Usage<'t> {
    /// The file of each body, by its address.
    files: BTreeMap<usize, &'t str>,
    /// Which of several with one name counts can depend on the data.
    bodies: BTreeMap<&'t str, Vec<&'t [Node]>>,
    /// What `tpl` may be given.
    texts: Vec<&'t [Node]>,
    found: Footprint,
    /// Each body, by its address, with the data that it was followed for.
    followed: BTreeSet<(usize, Shapes)>,
    calls: Vec<(usize, Shapes)>,
    variables: Vec<(&'t str, Shapes)>,
    steps: usize,
    depth: usize,
    is_lost: bool,
}

impl<'t> Usage<'t> {
    pub fn add_file(&mut self, file: &'t str, template: &'t Template) {
        let definitions = template.tree.definitions.iter();
        let definitions = definitions.map(|(name, it)| (name.as_str(), it));
        for (name, nodes) in definitions.chain([(file, &template.tree.root)]) {
            self.bodies.entry(name).or_default().push(nodes);
            self.files.insert(nodes.as_ptr().addr(), file);
        }
    }

    pub fn add_text(&mut self, text: &'t Template) {
        self.add_file("", text);
        self.texts.push(&text.tree.root);
    }

    /// Call it once all files and texts are added.
    pub fn follow(&mut self, template: &'t Template, data: &Shapes) {
        self.body(&template.tree.root, data);
    }

    /// That of what was followed since the last call.
    pub fn take_footprint(&mut self) -> Footprint {
        self.followed.clear();
        if self.is_lost || self.steps > MOST_STEPS {
            self.found.keys.add_whole(&[""; 0]);
            self.found.files = self.files.values().map(|it| (*it).to_owned()).collect();
            (self.found.reads_files, self.is_lost) = (true, false);
        }
        std::mem::take(&mut self.found)
    }

    fn body(&mut self, nodes: &'t [Node], data: &Shapes) {
        let address = nodes.as_ptr().addr();
        if nodes.is_empty() || !self.followed.insert((address, data.clone())) {
            return;
        }
        self.found
            .files
            .extend(self.files.get(&address).map(|it| (*it).to_owned()));
        // One that calls itself may go on to any depth.
        if let Some((_, earlier)) = self.calls.iter().filter(|it| it.0 == address).nth(1) {
            return data.pass_on_beyond(earlier, &mut self.found.keys);
        }
        self.calls.push((address, data.clone()));
        let outer = std::mem::replace(&mut self.variables, vec![("$", data.clone())]);
        self.nodes(nodes, data);
        self.variables = outer;
        self.calls.pop();
    }

    fn include(&mut self, name: &Shapes, data: &Shapes) {
        for name in name.texts() {
            let bodies = match name.contains(HOLE) {
                true => Vec::from_iter(
                    self.bodies
                        .iter()
                        .filter(|it| fits(&name, it.0))
                        .flat_map(|it| it.1.clone()),
                ),
                false => self.bodies.get(&*name).cloned().unwrap_or_default(),
            };
            bodies.into_iter().for_each(|body| self.body(body, data));
        }
    }

    fn nodes(&mut self, nodes: &'t [Node], dot: &Shapes) {
        self.depth += 1;
        let scope = self.variables.len();
        for node in nodes {
            self.is_lost |= self.steps > MOST_STEPS || self.depth > MOST_DEPTH;
            match node {
                _ if self.is_lost => break,
                Node::Text(..) | Node::Break | Node::Continue => {}
                Node::Action(pipeline) => {
                    let value = self.pipeline(pipeline, dot);
                    if pipeline.variables.is_empty() {
                        value.pass_on(&mut self.found.keys);
                    }
                }
                Node::If(choice) => self.choice(choice, dot, false),
                Node::With(choice) => self.choice(choice, dot, true),
                Node::Range(branch, otherwise) => {
                    self.range(&branch.pipeline, &branch.body, dot);
                    self.nodes(otherwise, dot);
                }
                Node::Template { name, argument, .. } => {
                    let data = argument.as_ref().map(|it| self.pipeline(it, dot));
                    self.include(&Shapes::text(name), &data.unwrap_or_else(Shapes::other));
                }
            }
        }
        self.variables.truncate(scope);
        self.depth -= 1;
    }

    fn choice(&mut self, choice: &'t Choice, dot: &Shapes, moves_dot: bool) {
        let scope = self.variables.len();
        for branch in &choice.branches {
            let value = self.pipeline(&branch.pipeline, dot);
            self.nodes(&branch.body, if moves_dot { &value } else { dot });
        }
        self.nodes(&choice.otherwise, dot);
        self.variables.truncate(scope);
    }

    fn range(&mut self, pipeline: &'t Pipeline, body: &'t [Node], dot: &Shapes) {
        let scope = self.variables.len();
        let item = self.commands(pipeline, dot).get(ANY, &mut self.found.keys);
        for (name, value) in pipeline
            .variables
            .iter()
            .rev()
            .zip([item.clone(), Shapes::other()])
        {
            self.bind(name, value, pipeline.is_assignment);
        }
        for round in 1..=MOST_ROUNDS {
            let before = self.variables.clone();
            self.nodes(body, &item);
            if self.variables == before {
                break;
            }
            let pairs = self
                .variables
                .iter()
                .zip(&before)
                .filter(|_| round == MOST_ROUNDS);
            pairs.for_each(|(now, before)| now.1.less(&before.1).pass_on(&mut self.found.keys));
        }
        self.variables.truncate(scope);
    }

    /// An assignment may be in a branch, so the old value stays possible.
    fn bind(&mut self, name: &'t str, value: Shapes, is_assignment: bool) {
        let known = self.variables.iter_mut().rfind(|it| it.0 == name);
        match known.filter(|_| is_assignment) {
            Some((_, old)) => {
                *old = Shapes::any_of([old.clone(), value]).bounded(&mut self.found.keys)
            }
            None => self.variables.push((name, value)),
        }
    }

    fn pipeline(&mut self, pipeline: &'t Pipeline, dot: &Shapes) -> Shapes {
        let value = self.commands(pipeline, dot);
        for name in &pipeline.variables {
            self.bind(name, value.clone(), pipeline.is_assignment);
        }
        value
    }

    fn commands(&mut self, pipeline: &'t Pipeline, dot: &Shapes) -> Shapes {
        let mut piped = None;
        for Command { head, arguments } in &pipeline.commands {
            let mut values = Vec::from_iter(arguments.iter().map(|it| self.operand(it, dot)));
            values.extend(piped);
            piped = Some(match &head.term {
                Term::Function(function) if head.fields.is_empty() => {
                    match (function.effect, &values[..]) {
                        (Effect::Includes, [name, data]) => {
                            self.include(name, data);
                            Shapes::other()
                        }
                        (Effect::Interprets, [text, data]) => {
                            text.pass_on(&mut self.found.keys);
                            self.interpret(data);
                            Shapes::other()
                        }
                        _ => {
                            let is_first_new = arguments.first().is_some_and(is_new);
                            let changes = function.effect == Effect::Mutates;
                            self.found.changes_data |= changes
                                && !is_first_new
                                && values.first().is_some_and(Shapes::is_shared);
                            functions::call(
                                function.name,
                                &values,
                                is_first_new,
                                &mut self.found.keys,
                            )
                            .bounded(&mut self.found.keys)
                        }
                    }
                }
                _ => {
                    values
                        .iter()
                        .for_each(|it| it.pass_on(&mut self.found.keys));
                    self.operand(head, dot)
                }
            });
        }
        piped.unwrap_or_else(Shapes::other)
    }

    fn interpret(&mut self, data: &Shapes) {
        if self.followed.insert((0, data.clone())) {
            for text in self.texts.clone() {
                self.body(text, data);
            }
        }
    }

    fn operand(&mut self, operand: &'t Operand, dot: &Shapes) -> Shapes {
        self.steps += 1;
        let mut value = match &operand.term {
            Term::Dot => dot.clone(),
            Term::Literal(Value::String(text)) => {
                // It may be a piece of a template that is put together while running.
                self.is_lost |= text.contains("{{") && text.contains("Values");
                Shapes::text(text)
            }
            Term::Literal(Value::Int(number)) => Shapes::text(&number.to_string()),
            Term::Variable(name) => {
                let known = self.variables.iter().rfind(|it| it.0 == name);
                known.map_or_else(Shapes::other, |it| it.1.clone())
            }
            Term::Group(pipeline) => self.pipeline(pipeline, dot),
            Term::Nil | Term::Literal(_) | Term::Function(_) => Shapes::other(),
        };
        for field in operand.fields.iter().filter(|it| *it != "AsMap") {
            self.found.reads_files |= field == "Files";
            if METHODS.contains(&field.as_str()) {
                value.pass_on(&mut self.found.keys);
            }
            value = value.get(field, &mut self.found.keys);
        }
        value
    }
}

/// Whether the operand makes a map that nothing else holds.
fn is_new(operand: &Operand) -> bool {
    match &operand.term {
        _ if !operand.fields.is_empty() => false,
        Term::Function(function) => ["dict", "deepCopy", "mustDeepCopy"].contains(&function.name),
        Term::Group(inner) => inner.commands.last().is_some_and(|it| is_new(&it.head)),
        _ => false,
    }
}

/// Whether a text with holes can be this name.
fn fits(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split(HOLE);
    let (start, end) = (
        pieces.next().unwrap_or_default(),
        pieces.next_back().unwrap_or_default(),
    );
    name.starts_with(start) && name.ends_with(end) && pieces.all(|it| name.contains(it))
}
