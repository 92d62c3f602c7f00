//! Backing a file up, and putting it back from wherever a crash left it.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use dbdyno_machines::{Link, files};
use dbdyno_model::ProblemCode::{Busy, InvalidInput, NotFound};
use tempfile::TempDir;

use crate::server::{Server, fails, journalled};

const NAME: &str = "-it's a \"$(file)\"; *\n.cnf";
const ORIGINAL: &[u8] = b"password = \xff\0\r\n";

fn contents(folder: &Path) -> Vec<(String, u32, Vec<u8>)> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap());
    let entry = |it: fs::DirEntry| {
        let mode = it.metadata().unwrap().permissions().mode() & 0o777;
        (it.file_name().into_string().unwrap(), mode, fs::read(it.path()).unwrap())
    };
    let mut entries: Vec<_> = entries.map(entry).collect();
    entries.sort();
    entries
}

#[test]
fn a_folder_is_as_it_was_wherever_the_change_was_cut_off() {
    let link = Link::local();
    for kind in ["absent", "plain", "linked"] {
        for steps in 0..=6 {
            let folder = TempDir::new().unwrap();
            let path = folder.path().join(NAME).to_str().unwrap().to_owned();
            let real = if kind == "linked" { format!("{path}.real") } else { path.clone() };
            if kind != "absent" {
                fs::write(&real, ORIGINAL).unwrap();
                fs::set_permissions(&real, fs::Permissions::from_mode(0o440)).unwrap();
            }
            if kind == "linked" {
                symlink(&real, &path).unwrap();
            }
            let before = contents(folder.path());
            let saved = journalled(files::save(&link, &path));
            assert_eq!((saved.path(), saved.existed()), (path.as_str(), kind != "absent"));
            for step in 0..steps {
                match step {
                    0 | 4 => fs::write(format!("{real}.dbdyno-new"), "half writ").unwrap(),
                    1 | 3 => files::back_up(&link, &saved).unwrap(),
                    2 => {
                        files::write(&link, &path, b"'$new'\0").unwrap();
                        let mode = fs::metadata(&real).unwrap().permissions().mode() & 0o777;
                        assert_eq!(mode, if kind == "absent" { 0o644 } else { 0o440 });
                        assert_eq!(fs::read(&real).unwrap(), b"'$new'\0");
                    }
                    _ => {
                        files::roll_back(&link, &saved).unwrap();
                        assert_eq!(fs::read(&path).ok(), saved.existed().then(|| ORIGINAL.into()));
                        fails(files::save(&link, &path), Busy, "dbdyno restore");
                    }
                }
            }
            for _ in 0..2 {
                files::restore(&link, &saved).unwrap();
                assert_eq!(contents(folder.path()), before, "{kind}, after {steps} steps");
            }
        }
    }
}

#[test]
fn only_a_file_in_a_folder_of_the_machine_can_be_changed() {
    let server = Server::start("");
    let link = server.link();
    fails(files::save(&link, &server.path("none/a.cnf")), NotFound, "not on this machine");
    fails(files::save(&link, "a.cnf"), InvalidInput, "whole path");
    fs::create_dir(server.path("folder")).unwrap();
    fails(files::write(&link, &server.path("folder"), b""), InvalidInput, "not an ordinary file");

    let path = server.path("folder/a.cnf");
    files::write(&link, &path, b"a").unwrap();
    let saved = files::save(&link, &path).unwrap();
    for _ in 0..2 {
        files::remove(&link, &path).unwrap();
    }
    fs::remove_dir(server.path("folder")).unwrap();
    fails(files::restore(&link, &saved), NotFound, "not on this machine");
}
