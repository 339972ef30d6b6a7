package io.hedgerow.sim.parts;

import io.hedgerow.api.Folder;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** A {@link Folder} in a real directory, to try a {@link io.hedgerow.api.DiskStateMachine} without a node. */
public final class LocalFolder implements Folder {
    private final Path directory;
    private final List<String> damage = new CopyOnWriteArrayList<>();

    /** Creates the directory if need be. */
    public LocalFolder(Path directory) throws IOException {
        this.directory = Files.createDirectories(directory);
    }

    /** What has been {@linkplain #reportDamage reported}. */
    public List<String> damage() {
        return List.copyOf(damage);
    }

    @Override
    public List<String> list() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    @Override
    public long length(String name) throws IOException {
        return Files.size(directory.resolve(name));
    }

    @Override
    public InputStream read(String name) throws IOException {
        return new BufferedInputStream(Files.newInputStream(directory.resolve(name)));
    }

    @Override
    public OutputStream create(String name) throws IOException {
        delete(name);
        return new BufferedOutputStream(Files.newOutputStream(directory.resolve(name)));
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(directory.resolve(name));
    }

    @Override
    public void link(String name, Folder target) throws IOException {
        Files.createLink(target.path().orElseThrow().resolve(name), directory.resolve(name));
    }

    @Override
    public Optional<Path> path() {
        return Optional.of(directory);
    }

    @Override
    public void reportDamage(String what) {
        damage.add(what);
    }
}
