package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.cli.process.SizedMember;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that call a client URL, against a server with auth on, and the two kinds of backup that it gives. */
class RemoteCommandsIT {
    @TempDir
    static Path dir;

    private static SizedMember member;
    private static Path snapshot;
    private static Path backup;

    @BeforeAll
    static void start() {
        Program.find("etcdctl");
        member = new SizedMember(dir, "a").launch("-Xmx128m").awaitServing();
        snapshot = dir.resolve("snapshot");
        backup = dir.resolve("backup");
        assertThat(run("admin backup %s --endpoints %s", backup, member.adminAddress()))
                .startsWith("0 ");
        for (String command : new String[] {"put a b", "user add root:se:cret", "auth enable"})
            Program.etcdctl(dir, member.url(), command.split(" ", -1)).awaitSuccess();
        Program.etcdctl(dir, member.url(), "--user=root:se:cret", "snapshot", "save", "snapshot")
                .awaitSuccess();
    }

    @AfterAll
    static void stop() {
        if (member != null) member.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"put key value", "get key", "del key", "status --client-urls", "raise-level"})
    void aCommandSignsIn(String command) {
        String line = command + " --endpoints " + member.url();
        assertThat(run(line)).startsWith("1 ").contains("give --user");
        assertThat(run(line + " --user root:wrong")).startsWith("1 ").contains("invalid user ID or password");
        assertThat(run(line + " --user root:se:cret")).startsWith("0 ");
        assertThat(run(line + " --user root --password se:cret")).startsWith("0 ");
    }

    @Test
    void statusAtAClientUrlListsTheMembersAndTheLevel() {
        assertThat(run("status --user root:se:cret --endpoints %s", member.url()))
                .containsPattern("a +voter .*" + member.url())
                .contains("The format level is 2");
    }

    @Test
    void anAdminPortThatCannotTellWhoCallsGivesOnlyStatusWhileAuthIsOn() {
        Path leaked = dir.resolve("leaked");

        assertThat(run("admin backup %s --endpoints %s", leaked, member.adminAddress()))
                .startsWith("1 ")
                .contains("auth is on", "--listen-admin-addr http://" + member.adminAddress());
        assertThat(leaked).doesNotExist();
        assertThat(run("status --endpoints %s", member.adminAddress())).startsWith("0 ");
    }

    @Test
    void importSignsInAtBothEnds() {
        String line = "admin import-etcd --from %1$s --endpoints %1$s --user root:se:cret";
        assertThat(run(line, member.url())).contains("never written to");
        assertThat(run(line + " --from-user root:wrong", member.url())).contains("invalid user ID or password");
    }

    @Test
    void eachRestoreNamesTheOtherForItsKindOfFile() {
        assertThat(run("admin restore %s --data-dir %s", snapshot, dir.resolve("new")))
                .startsWith("1 ")
                .contains("hedgerow admin restore-keys " + snapshot);
        assertThat(dir.resolve("new")).doesNotExist();
        assertThat(run("admin restore-keys %s --endpoints %s", backup, member.url()))
                .startsWith("1 ")
                .contains("hedgerow admin restore " + backup + " --data-dir");
    }

    @Test
    void aDryRunSaysWhatAFileHoldsOrWhatIsWrongWithIt() throws IOException {
        assertThat(run("admin restore-keys --dry-run %s", snapshot))
                .startsWith("0 ")
                .contains("holds 1 keys and 0 leases. The revision is 2.", "auth is on");
        byte[] whole = Files.readAllBytes(snapshot);
        Path bare = Files.write(dir.resolve("bare"), Arrays.copyOf(whole, whole.length - 32));
        assertThat(run("admin restore-keys --dry-run %s", bare))
                .startsWith("1 ")
                .contains("damaged or cut short");
        assertThat(run("admin restore-keys --dry-run --allow-no-checksum --json %s", bare))
                .startsWith("0 ")
                .contains("has no checksum", "\"auth_enabled\" : true");
    }

    /** The exit code, a space, and all that was printed. */
    private static String run(String line, Object... values) {
        StringWriter printed = new StringWriter();
        int exit = Main.commandLine()
                .setOut(new PrintWriter(printed))
                .setErr(new PrintWriter(printed))
                .execute(line.formatted(values).split(" ", -1));
        return exit + " " + printed;
    }
}
