package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Protocol;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One archive of what a release wrote: {@code fixtures/VERSION/NAME.zip}. */
record Fixture(Path archive) {
    static final Path ROOT = Path.of("fixtures");

    /** Those of these names, from every release. */
    static List<Fixture> named(String... names) throws IOException {
        try (Stream<Path> releases = Files.list(ROOT)) {
            List<Fixture> found = releases.sorted()
                    .flatMap(release -> Stream.of(names).map(name -> new Fixture(release.resolve(name + ".zip"))))
                    .toList();
            assertThat(found).isNotEmpty();
            return found;
        }
    }

    /** Those of these names, from every release but the first. */
    static List<Fixture> ofLevelTwo(String... names) throws IOException {
        return named(names).stream().filter(Fixture::hasLevelTwo).toList();
    }

    /** Those of every protocol, from every release that has it. */
    static List<Fixture> ofEachProtocol() throws IOException {
        List<Fixture> fixtures = new ArrayList<>();
        for (Protocol protocol : Protocol.values()) {
            for (Fixture fixture : named(protocol.toString())) {
                if (fixture.hasLevelTwo() || DiaryMember.PROTOCOLS.contains(protocol)) fixtures.add(fixture);
            }
        }
        return fixtures;
    }

    String name() {
        return archive.getFileName().toString().replace(".zip", "");
    }

    boolean hasLevelTwo() {
        return !archive.startsWith(ROOT.resolve("1.0.0"));
    }

    /** As after an upgrade, where the members find their files as they left them. */
    void unpackInto(Path dir) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(archive)) {
            Directories.copyUnnoticed(zip.getPath("/"), dir);
        }
    }

    /** As after a move to new disks. */
    void unpackAsACopy(Path dir) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(archive)) {
            copy(zip.getPath("/"), dir);
        }
    }

    /** Unpacks it, and restores its backup as the data directory of this member. */
    void restoreInto(Path dir, String member) throws IOException {
        unpackInto(dir);
        try (InputStream backup = Files.newInputStream(dir.resolve("backup"))) {
            Hedgerow.restore(backup, dir.resolve(member));
        }
    }

    void packFrom(Path dir) throws IOException {
        assertThat(archive).as("what a release wrote is never written again").doesNotExist();
        Files.createDirectories(archive.getParent());
        try (FileSystem zip = FileSystems.newFileSystem(archive, Map.of("create", true))) {
            copy(dir, zip.getPath("/"));
        }
    }

    static List<Path> filesUnder(Path dir) throws IOException {
        try (Stream<Path> files = Files.walk(dir)) {
            return files.filter(Files::isRegularFile).sorted().toList();
        }
    }

    static void copy(Path from, Path to) throws IOException {
        for (Path file : filesUnder(from)) {
            Path copy = to.resolve(from.relativize(file).toString());
            Files.createDirectories(copy.getParent());
            Files.copy(file, copy);
        }
    }

    @Override
    public String toString() {
        return ROOT.relativize(archive).toString();
    }
}
