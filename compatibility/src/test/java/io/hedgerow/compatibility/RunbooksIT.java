package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.client.Gateway;
import io.hedgerow.server.client.Keys;
import io.hedgerow.server.client.LevelCalls;
import io.hedgerow.server.client.Login;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.RangeResponse;
import io.hedgerow.testing.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands of {@code docs/runbooks.md}. Only their port numbers are changed. */
class RunbooksIT {
    private static final Pattern HEADING_OR_BLOCK = Pattern.compile("(?ms)^## (.*?)$|^```sh\n(.*?)^```");
    private static final Login ROOT = new Login("root", "secret");
    private static final Login ANN = new Login("ann", "hers");

    @TempDir
    Path dir;

    /** By heading, the blocks of commands that have yet to be run. */
    private final Map<String, List<String>> blocks = new LinkedHashMap<>();

    private final Map<String, String> clientUrls = new HashMap<>();
    private final List<Path> links = new ArrayList<>();
    private Shell shell;
    private List<KeyValue> expected = List.of();

    @AfterEach
    void stop() throws IOException {
        if (shell != null) shell.close();
        for (Path link : links) Files.delete(link); // JUnit would warn of each
    }

    @Test
    void aClusterWithAuthMovesFromEtcdOutlivesItsMembersAndMovesBack() throws IOException {
        Program.find("etcd");
        begin(Release.CURRENT);
        shell.run("""
                for name in a b c; do launch $name etcd; done
                ready a
                ctl a put leased value --lease "$(ctl a lease grant 900 | cut -d' ' -f2)"
                ctl a user add root:secret; ctl a user add ann:hers; ctl a role add app; ctl a user grant-role ann app
                ctl a role grant-permission app readwrite --prefix ann/
                ctl a auth enable
                export ETCDCTL_USER=root ETCDCTL_PASSWORD=secret
                """);
        long revision = writeThrough("a");

        assertThat(run("Move from etcd"))
                .contains("2 users and 2 roles, and auth is on")
                .endsWith("/moved-to\nhedgerow\n");
        assertThat(assertAllIsKept("c")).isEqualTo(revision + 2);

        assertThat(run("Back up and verify")).contains("backup.db holds 4 keys and 1 leases");
        assertThat(run("Back up and verify")).contains("Loaded 4 keys and 1 leases", "\nleased\n");

        destroy("c");
        assertThat(run("Replace a member")).contains("started, d, ").doesNotContain(", c, ");
        destroy("b");
        assertAllIsKept("d");

        revision = writeThrough("a");
        destroy("d");
        assertThat(shell.run("ctl a snapshot save alone.db")).contains("Snapshot saved");
        run("Recover from a lost majority");
        assertThat(assertAllIsKept("b")).isGreaterThan(revision + 1_000_000);

        revision = writeThrough("c");
        assertThat(run("Move back to etcd")).endsWith("/moved-to\netcd\n");
        assertThat(assertAllIsKept("c")).isEqualTo(revision + 2);
        assertThat(dir.resolve("etcd-data/c/member/wal")).isDirectory();
        assertThat(blocks).as("what is left for the other test").containsOnlyKeys("Upgrade");
    }

    @Test
    @Tag("thorough")
    void release1IsUpgraded(@TempDir Path scratch) throws Exception {
        begin(Release.previous(scratch));
        install(Release.CURRENT, "new");
        shell.run("start a; start b; start c; ready a; ready b; ready c");
        writeThrough("a");

        run("Upgrade");
        assertThat(new LevelCalls(gateway("c")).read().current()).isOne();
        writeThrough("b");
        run("Upgrade");
        assertThatThrownBy(new LevelCalls(gateway("c"))::read).hasMessageContaining("older release");
        writeThrough("c");
        shell.run("stop c; start c; ready c");
        assertThat(run("Upgrade")).contains("Raised the format level from 1 to 2");

        assertThat(everyKey("c").getKvsList()).hasSize(3).isEqualTo(expected);
        assertThat(shell.run("hedgerow admin restore-keys --dry-run before-upgrade.db"))
                .contains("holds 1 keys");
        assertThat(blocks).doesNotContainKey("Upgrade");
    }

    private void begin(Release release) throws IOException {
        Program.find("etcdctl");
        readPage();
        String path = install(release, "installed") + File.pathSeparator + System.getenv("PATH");
        shell = new Shell(
                dir,
                Map.of(
                        "PATH",
                        path,
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "HEDGEROW_OPTS",
                        "-XX:TieredStopAtLevel=1 -Xmx256m"));
        run("Before you begin");
        for (String name : List.of("a", "b", "c", "d"))
            clientUrls.put(name, shell.run("echo ${CLIENT[" + name + "]}").strip());
    }

    private void readPage() throws IOException {
        String page = Manual.withFreePorts("runbooks.md");
        String heading = "";
        for (var found : HEADING_OR_BLOCK.matcher(page).results().toList()) {
            if (found.group(1) != null) heading = found.group(1);
            else blocks.computeIfAbsent(heading, first -> new ArrayList<>()).add(found.group(2));
        }
    }

    /** Lays a release out as its archive does, and returns the directory of its launcher. */
    private Path install(Release release, String name) throws IOException {
        Path bin = Files.createDirectories(dir.resolve(name).resolve("bin"));
        Path lib = Files.createDirectory(bin.resolveSibling("lib"));
        Files.copy(Path.of("..", "hedgerow"), bin.resolve("hedgerow"), StandardCopyOption.COPY_ATTRIBUTES);
        Path jar = release.jar().toRealPath();
        links.add(Files.createSymbolicLink(lib.resolve("hedgerow.jar"), jar));
        links.add(Files.createSymbolicLink(lib.resolve("hedgerow.jsa"), jar.resolveSibling("hedgerow.jsa")));
        return bin;
    }

    /** Runs the next block under a heading. */
    private String run(String heading) throws IOException {
        assertThat(blocks).containsKey(heading);
        String commands = blocks.get(heading).remove(0);
        blocks.remove(heading, List.of());
        return shell.run(commands);
    }

    private void destroy(String member) throws IOException {
        shell.run("kill -KILL ${PID[%1$s]}; wait ${PID[%1$s]} || true; rm -r $DATA/%1$s".formatted(member));
    }

    /** Adds a key, notes all that there are, and returns the revision. */
    private long writeThrough(String member) throws IOException {
        new Keys(gateway(member)).put("key" + expected.size(), new byte[] {1});
        RangeResponse all = everyKey(member);
        assertThat(all.getKvsList()).containsAll(expected);
        expected = all.getKvsList();
        return all.getHeader().getRevision();
    }

    /** Checks the keys, the lease and the users' rights, which takes one write, and returns the revision. */
    private long assertAllIsKept(String member) throws IOException {
        assertThat(shell.run("ctl " + member + " lease list")).startsWith("found 1 leases");
        Keys ann = new Keys(gateway(member).as(ANN));
        assertThatThrownBy(() -> ann.put("key", new byte[0])).hasMessageContaining("permission denied");
        long revision = ann.put("ann/key", new byte[0]).getHeader().getRevision();
        assertThat(everyKey(member).getKvsList()).isEqualTo(expected);
        return revision;
    }

    /** Less those that the runbooks and ann write. */
    private RangeResponse everyKey(String member) throws IOException {
        return new Keys(gateway(member)).get(KeyRange.ALL.after(Bytes.of("b")), 0, 0);
    }

    private Gateway gateway(String member) throws IOException {
        Gateway gateway = new Gateway(List.of(clientUrls.get(member)), null, null, null).as(ROOT);
        // The JDK may have kept a connection to the process that had this port before.
        await().atMost(Duration.ofSeconds(30))
                .pollDelay(Duration.ZERO)
                .ignoreExceptionsInstanceOf(IOException.class)
                .untilAsserted(() -> new Keys(gateway).get(KeyRange.key("any"), 0, 0));
        return gateway;
    }
}
