//! The text of many small files, as `grep` prints it: `path:line`.

use std::collections::BTreeMap;

pub(crate) struct Listing<'a> {
    files: BTreeMap<&'a str, Vec<&'a str>>,
}

impl<'a> Listing<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for (path, line) in text.lines().filter_map(|line| line.split_once(':')) {
            files.entry(path).or_default().push(line);
        }
        Self { files }
    }

    pub fn paths(&self) -> impl Iterator<Item = &'a str> {
        self.files.keys().copied()
    }

    pub fn lines(&self, path: &str) -> &[&'a str] {
        self.files.get(path).map_or(&[], Vec::as_slice)
    }

    /// Like [`Listing::lines`], for a path that may hold a colon, as a container's cgroup does.
    pub fn lines_at(&self, path: &str) -> Vec<&'a str> {
        let Some((head, tail)) = path.split_once(':') else { return self.lines(path).to_vec() };
        let lines = self.lines(head).iter();
        lines.filter_map(|line| line.strip_prefix(tail)?.strip_prefix(':')).collect()
    }

    /// From the first line of the form `key number`.
    pub fn count(&self, path: &str, key: &str) -> Option<u64> {
        let mut lines = self.lines_at(path).into_iter();
        lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(' ')?.parse().ok())
    }

    /// The first line, unless it is blank.
    pub fn value(&self, path: &str) -> Option<&'a str> {
        self.lines(path).first().map(|line| line.trim()).filter(|line| !line.is_empty())
    }

    /// From the first line of the form `key: value` or `key=value`.
    pub fn field(&self, path: &str, key: &str) -> Option<&'a str> {
        let mut pairs = self.lines(path).iter().filter_map(|line| line.split_once([':', '=']));
        let value = pairs.find(|(name, _)| name.trim() == key)?.1.trim();
        (!value.is_empty()).then_some(value)
    }

    /// A field of /proc/meminfo, whose "kB" is 1,024 bytes.
    pub fn memory_bytes(&self, key: &str) -> Option<u64> {
        let size = self.field("/proc/meminfo", key)?.strip_suffix("kB")?;
        size.trim().parse::<u64>().ok()?.checked_mul(1024)
    }
}
