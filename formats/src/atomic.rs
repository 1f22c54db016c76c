//! Replaces a file in one step, so that a crash or a full disk never leaves half of one.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// Writes all of a file's contents.
type Contents<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// Creates or replaces the file at `path`. If that fails, any earlier file is as it was.
pub fn replace_file(path: &Path, contents: Contents) -> io::Result<()> {
    // Opening it refuses what writing in place would, such as a file that is read-only.
    let (path, permissions) = match File::options().write(true).open(path) {
        Ok(device) if !device.metadata()?.is_file() => return fill(&device, contents),
        // A link stays one.
        Ok(file) => (
            fs::canonicalize(path)?,
            Some(file.metadata()?.permissions()),
        ),
        Err(error) if error.kind() == ErrorKind::NotFound => (end_of_links(path), None),
        Err(error) => return Err(error),
    };
    let folder = path.parent().unwrap_or(Path::new("."));
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    fill(draft.as_file(), contents)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Where a broken link says that its file belongs. Opening it has shown that it is no loop.
fn end_of_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    while let Ok(target) = fs::read_link(&path) {
        path.set_file_name(target);
    }
    path
}

fn fill(file: &File, contents: Contents) -> io::Result<()> {
    let mut file = BufWriter::new(file);
    contents(&mut file)?;
    file.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model.pt");
        replace_file(&path, &|file| file.write_all(b"old")).unwrap();
        let failure = replace_file(&path, &|file| {
            file.write_all(&[0; 100_000])?;
            Err(ErrorKind::StorageFull.into())
        });
        assert_eq!(failure.unwrap_err().kind(), ErrorKind::StorageFull);
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_are_kept() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (link, target) = (folder.path().join("latest"), folder.path().join("model"));
        fs::write(&target, "old").unwrap();
        fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&target, &link).unwrap();
        replace_file(&link, &|file| file.write_all(b"new")).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&target).unwrap(), b"new");
        assert_eq!(
            target.metadata().unwrap().permissions().mode() & 0o777,
            0o640
        );

        fs::remove_file(&target).unwrap();
        replace_file(&link, &|file| file.write_all(b"again")).unwrap();
        assert_eq!(fs::read(&target).unwrap(), b"again");
    }
}
