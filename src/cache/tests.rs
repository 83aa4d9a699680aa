use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::cipher::CHUNK;
use super::{Cache, Folder, Key};
use crate::error::Error;
use crate::process::TempDir;

fn key(name: &str) -> Key {
    Key::builder("test").add(name).finish()
}

fn open() -> (TempDir, Cache) {
    let dir = TempDir::new().unwrap();
    let cache = Cache::open(dir.path());
    (dir, cache)
}

fn root(cache: &Cache) -> &Path {
    &cache.store.as_ref().unwrap().root
}

fn path_of(cache: &Cache, name: &str) -> PathBuf {
    cache.store.as_ref().unwrap().path_of(&key(name))
}

fn last_used(path: &Path, hours_ago: u64) {
    let time = SystemTime::now() - Duration::from_secs(hours_ago * 3600);
    File::open(path).unwrap().set_modified(time).unwrap();
}

fn put_chart(cache: &Cache) -> Folder {
    let fill = |dir: &Path| {
        fs::create_dir(dir.join("templates"))?;
        fs::write(dir.join("templates/a.yaml"), "a: 1")?;
        Ok(symlink("templates/a.yaml", dir.join("link"))?)
    };
    cache.put_folder(&key("chart"), fill).unwrap()
}

#[test]
fn keys_keep_their_parts_apart() {
    let of = |parts: &[&str]| Key::builder("n").add(parts[0]).add(parts[1]).finish();
    assert_ne!(of(&["ab", "c"]), of(&["a", "bc"]));
    assert_ne!(Key::builder("a").finish(), Key::builder("b").finish());
    assert_ne!(
        Key::builder("n")
            .add_all(["a", "b"])
            .add_all(["c"])
            .finish(),
        Key::builder("n")
            .add_all(["a"])
            .add_all(["b", "c"])
            .finish(),
    );
}

#[test]
fn a_later_run_reads_a_private_entry() {
    let (dir, cache) = open();
    cache.put(&key("a"), b"value");
    assert_eq!(Cache::open(dir.path()).get(&key("a")).unwrap(), b"value");
    assert_eq!(cache.get(&key("b")), None);
    for path in [root(&cache), &path_of(&cache, "a")] {
        assert_eq!(path.metadata().unwrap().mode() & 0o077, 0);
    }
}

#[test]
fn a_damaged_entry_is_a_miss_and_can_be_replaced() {
    let (_dir, cache) = open();
    cache.put(&key("a"), b"value");
    cache.put(&key("other"), b"other value");
    let whole = fs::read(path_of(&cache, "a")).unwrap();
    let mut damaged: Vec<_> = (0..whole.len()).map(|end| whole[..end].to_vec()).collect();
    damaged.push([&whole[..whole.len() - 1], b"X"].concat());
    damaged.push(fs::read(path_of(&cache, "other")).unwrap());
    for bytes in damaged {
        fs::write(path_of(&cache, "a"), bytes).unwrap();
        assert_eq!(cache.get(&key("a")), None);
    }
    cache.put(&key("a"), b"value");
    assert_eq!(cache.get(&key("a")).unwrap(), b"value");
}

#[test]
fn a_cache_that_cannot_be_written_fails_nothing() {
    let (dir, vanished) = open();
    fs::remove_dir(root(&vanished)).unwrap();
    fs::write(dir.path().join("file"), "").unwrap();
    let unusable = Cache::open(dir.path().join("file"));
    for cache in [vanished, unusable, Cache::disabled()] {
        cache.put(&key("a"), b"value");
        assert_eq!(cache.get(&key("a")), None);
        let folder = put_chart(&cache);
        assert_eq!(fs::read(folder.path().join("link")).unwrap(), b"a: 1");
        cache.prune();
    }
}

#[test]
fn eight_runs_share_entries_and_folders() {
    let dir = TempDir::new().unwrap();
    std::thread::scope(|scope| {
        for run in 0..8_u8 {
            let cache = Cache::open(dir.path());
            scope.spawn(move || {
                for _ in 0..10 {
                    cache.put(&key("a"), &[run; 5000]);
                    let value = cache.get(&key("a")).unwrap();
                    assert!(value == [value[0]; 5000]);
                    let folder = put_chart(&cache);
                    cache.prune();
                    assert_eq!(fs::read(folder.path().join("link")).unwrap(), b"a: 1");
                }
            });
        }
    });
    assert_eq!(Cache::open(dir.path()).info().entries, 2);
}

#[test]
fn a_damaged_folder_is_a_miss_and_can_be_replaced() {
    let (_dir, cache) = open();
    put_chart(&cache);
    let whole = fs::read(path_of(&cache, "chart")).unwrap();
    fs::write(path_of(&cache, "chart"), &whole[..whole.len() - 1]).unwrap();
    assert!(cache.get_folder(&key("chart")).is_none());
    put_chart(&cache);
    let folder = cache.get_folder(&key("chart")).unwrap();
    assert!(folder.path().join("link").is_symlink());
    assert_eq!(fs::read(folder.path().join("link")).unwrap(), b"a: 1");
}

#[test]
fn an_entry_of_any_length_comes_back_whole_or_not_at_all() {
    let (_dir, cache) = open();
    for length in [0, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK] {
        let value = vec![7; length];
        cache.put(&key("a"), &value);
        assert!(cache.get(&key("a")) == Some(value), "{length}");
    }
    // Without its last chunk, which is empty.
    let whole = fs::read(path_of(&cache, "a")).unwrap();
    fs::write(path_of(&cache, "a"), &whole[..whole.len() - 16]).unwrap();
    assert!(cache.get(&key("a")).is_none());
}

#[test]
fn the_store_shows_neither_values_nor_keys() {
    let (_dir, cache) = open();
    cache.put(&key("a"), b"templates/a.yaml");
    put_chart(&cache);
    for name in ["a", "chart"] {
        let (path, key) = (path_of(&cache, name), key(name));
        assert!(!path.ends_with(key.to_string()));
        let stored = fs::read(path).unwrap();
        for plain in [b"templates/a.yaml", key.as_ref()] {
            assert_eq!(memchr::memmem::find(&stored, plain), None);
        }
    }
}

#[test]
fn the_entries_of_an_earlier_layout_are_not_read_and_go_with_the_first_write() {
    let (dir, cache) = open();
    let old = dir.path().join("argocd-diff-store-v1");
    let [file, folder] = ["a", "b"].map(|name| old.join(key(name).to_string()));
    fs::create_dir_all(folder.join("content")).unwrap();
    fs::write(&file, "in the clear").unwrap();
    assert_eq!(cache.get(&key("a")), None);
    cache.put(&key("a"), b"value");
    cache.prune();
    assert!(!file.exists() && !folder.exists());
    assert_eq!(cache.info().entries, 1);
}

#[test]
fn a_folder_that_was_not_filled_is_not_stored() {
    let (_dir, cache) = open();
    let outcome = cache.put_folder(&key("chart"), |_| Err(Error::new("reset")));
    assert_eq!(outcome.unwrap_err().message, "reset");
    assert_eq!(cache.info().entries, 0);
}

#[test]
fn pruning_drops_the_old_the_least_used_and_what_a_killed_run_left() {
    let (_dir, cache) = open();
    for (name, hours) in [("ancient", 1000), ("old", 50), ("read", 60), ("new", 2)] {
        cache.put(&key(name), &[0; 1000]);
        last_used(&path_of(&cache, name), hours);
    }
    let leftover = root(&cache).join("argocd-diff-abc123");
    fs::write(&leftover, "half").unwrap();
    last_used(&leftover, 2);
    cache.get(&key("read")).unwrap();

    cache.prune();
    assert!(!path_of(&cache, "ancient").exists() && !leftover.exists());
    assert_eq!(cache.info().entries, 3);

    cache.prune_to(2500);
    let kept = ["old", "read", "new"].map(|name| path_of(&cache, name).exists());
    assert_eq!(kept, [false, true, true]);
}

#[test]
fn a_run_that_wrote_nothing_prunes_nothing() {
    let (dir, cache) = open();
    cache.put(&key("ancient"), b"");
    last_used(&path_of(&cache, "ancient"), 1000);
    Cache::open(dir.path()).prune();
    assert_eq!(cache.info().entries, 1);
}

#[test]
fn cleaning_removes_only_our_own_entries() {
    let (home, cache) = open();
    cache.put(&key("a"), b"value");
    put_chart(&cache);
    let documents = home.path().join("documents");
    fs::create_dir(&documents).unwrap();
    symlink(&documents, home.path().join("argocd-diff-store-v9")).unwrap();
    let theirs = [
        home.path().join(key("a").to_string()),
        home.path().join("argocd-diff-notes"),
        documents.join(key("a").to_string()),
        root(&cache).join("notes.txt"),
    ];
    for path in &theirs {
        fs::write(path, "mine").unwrap();
    }

    assert_eq!(cache.clean().unwrap().entries, 2);
    assert_eq!(cache.info().bytes, 0);
    assert!(theirs.iter().all(|path| path.exists()));
}
