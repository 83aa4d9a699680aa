//! All the kustomizations of one repository that a build goes through.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use serde_json::Value;

use super::node::{Node, Place, find_kustomization};
use crate::error::Result;
use crate::git::{ContentId, Snapshot};
use crate::once::OnceMap;
use crate::render::reader::Reader;
use crate::render::reads::Reads;

/// Each kustomization is read once per snapshot, however many apps build on it.
#[derive(Default)]
pub struct Memo(OnceMap<(ContentId, Place), Arc<Node>>);

pub struct Graph {
    pub snapshot: Snapshot,
    /// Each comes after the one that first names it.
    pub nodes: Vec<Arc<Node>>,
    /// The first kustomization file and the way to it.
    entry: Arc<Reads>,
}

impl Graph {
    /// `additions` is a kustomization that holds what the Application adds to the first one.
    pub fn explore(memo: &Memo, snapshot: &Snapshot, path: &str, additions: Option<Value>) -> Self {
        let mut entry = Reads::default();
        let mut reader = Reader::new(snapshot, &mut entry);
        let found = reader.find(path).ok().flatten();
        let start = Place {
            directory: found.map_or_else(|| path.to_owned(), |found| found.path),
            configures: None,
        };
        // Only records. Reading the node meets the same failure, and keeps it.
        let _ = find_kustomization(&mut reader, &start.directory);

        let added = additions.map(|additions| Node::from_additions(snapshot, &start, additions));
        let mut nodes = Vec::from_iter(added.map(Arc::new));
        let mut pending = VecDeque::from([start]);
        pending.extend(nodes.iter().flat_map(|node| node.children.clone()));
        let mut seen = HashSet::new();
        while let Some(place) = pending.pop_front() {
            if seen.insert(place.clone()) {
                let read = || Arc::new(Node::read(snapshot, &place));
                let node = memo.0.get_or_compute((snapshot.id(), place.clone()), read);
                pending.extend(node.children.iter().cloned());
                nodes.push(node);
            }
        }
        Self {
            snapshot: snapshot.clone(),
            nodes,
            entry: Arc::new(entry),
        }
    }

    pub fn add_reads(&self, reads: &mut Reads) {
        reads.share(&self.entry);
        for node in &self.nodes {
            reads.share(&node.reads);
        }
    }

    pub fn reads(&self) -> Reads {
        let mut reads = Reads::default();
        self.add_reads(&mut reads);
        reads
    }

    pub fn check(&self) -> Result<()> {
        self.nodes
            .iter()
            .find_map(|node| node.error.clone())
            .map_or(Ok(()), Err)
    }
}
