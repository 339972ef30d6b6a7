package io.hedgerow.cli.remote;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Master;
import io.hedgerow.api.Member;
import io.hedgerow.api.Protocol;
import io.hedgerow.server.snapshot.BackupKind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Each method is a subcommand. */
@Command(
        name = "admin",
        description = "Changes a running cluster's members and groups, and backs it up.",
        subcommands = {
            PlacementCommand.class,
            RoundTripsCommand.class,
            LoadCommands.Restore.class,
            LoadCommands.Import.class
        })
public final class AdminCommand {
    private static final String GROUP = "GROUP";
    private static final String NAME = "NAME";
    private static final String PEER_ADDRESS = "PEER_HOST:PORT";

    @Command(name = "members", description = "Lists the members, as a majority confirms them.")
    void members(@Mixin Remote remote) throws IOException {
        try (Client client = remote.connect()) {
            List<MemberRow> members = client.cluster().freshMembers().join().stream()
                    .map(MemberRow::of)
                    .toList();
            remote.printer.print(Map.of("members", members), MemberRow.table(members));
        }
    }

    @Command(name = "add", description = "Lets a new member join. It copies all state before it votes.")
    void add(
            @Parameters(paramLabel = NAME) String name,
            @Parameters(paramLabel = PEER_ADDRESS) String address,
            @Option(names = "--learner", description = "It never votes until it is promoted.") boolean learner,
            @Option(names = "--host", description = "It holds only placed groups, and takes its share of them.")
                    boolean host,
            @Option(names = "--witness", description = "It holds no state, and must be started as a witness.")
                    boolean witness,
            @Mixin Remote remote)
            throws IOException {
        if (Collections.frequency(List.of(learner, host, witness), true) > 1)
            throw remote.wrong("a member has one role: give only one of --learner, --host and --witness");
        Member.Role role = learner
                ? Member.Role.LEARNER
                : host ? Member.Role.HOST : witness ? Member.Role.WITNESS : Member.Role.VOTER;
        admit(remote, cluster -> cluster.add(name, address, role));
    }

    @Command(name = "replace", description = "Lets a new member join, and removes an old one as soon as it has.")
    void replace(
            @Parameters(paramLabel = "OLD") String oldName,
            @Parameters(paramLabel = "NEW") String newName,
            @Parameters(paramLabel = PEER_ADDRESS) String address,
            @Mixin Remote remote)
            throws IOException {
        admit(remote, cluster -> cluster.replace(oldName, newName, address));
    }

    @Command(name = "promote", description = "Makes a learner a voter.")
    void promote(@Parameters(paramLabel = NAME) String name, @Mixin Remote remote) throws IOException {
        remote.change(client -> client.cluster().promote(name), name + " is a voter.");
    }

    @Command(name = "remove", description = "Removes a member for good. If it is running, it stops and keeps its data.")
    void remove(@Parameters(paramLabel = NAME) String name, @Mixin Remote remote) throws IOException {
        remote.change(client -> client.cluster().remove(name), name + " has been removed.");
    }

    @Command(name = "move", description = "Records a member's new address.")
    void move(
            @Parameters(paramLabel = NAME) String name,
            @Parameters(paramLabel = PEER_ADDRESS) String address,
            @Mixin Remote remote)
            throws IOException {
        remote.change(client -> client.cluster().updateAddress(name, address), name + " is now at " + address + ".");
    }

    @Command(
            name = "create-group",
            description = "Creates a group from state machines that the members have registered.")
    void createGroup(
            @Parameters(index = "0", paramLabel = GROUP) String group,
            @Parameters(index = "1..*", arity = "1..*", paramLabel = "MACHINE") String[] machines,
            @Option(names = "--protocol", defaultValue = "quepaxa", paramLabel = "P", description = "Default: quepaxa.")
                    Protocol protocol,
            @Option(names = "--master-ms", paramLabel = "MS", description = "Elects a master, with this lease.")
                    Optional<Long> leaseMillis,
            @Option(names = "--lease-reads", description = "Lets the master answer reads alone (default lease: 2000).")
                    boolean leaseReads,
            @Option(names = "--replicas", paramLabel = "N", description = "Places it on 3 or 5 members, not on all.")
                    Optional<Integer> replicas,
            @Option(names = "--home", paramLabel = "ZONE", description = "Keeps its voters in this zone.")
                    Optional<String> home,
            @Option(names = "--commit-quorum", paramLabel = "Q", description = "Lets so many voters decide a write.")
                    Optional<Integer> commitQuorum,
            @Mixin Remote remote)
            throws IOException {
        GroupOptions plain = GroupOptions.of(machines).withProtocol(protocol);
        plain = replicas.map(plain::withReplicas).orElse(plain);
        plain = home.map(plain::withHome).orElse(plain);
        plain = commitQuorum.map(plain::withCommitQuorum).orElse(plain);
        Duration lease = Duration.ofMillis(leaseMillis.orElse(2000L));
        GroupOptions options =
                leaseReads ? plain.withLeaseReads(lease) : leaseMillis.isPresent() ? plain.withMaster(lease) : plain;
        remote.change(client -> client.createGroup(group, options), group + " exists.");
    }

    @Command(name = "delete-group", description = "Deletes a group and its data on every member.")
    void deleteGroup(@Parameters(paramLabel = GROUP) String group, @Mixin Remote remote) throws IOException {
        remote.change(
                client -> client.group(group).thenCompose(existing -> client.deleteGroup(group)),
                group + " has been deleted.");
    }

    @Command(name = "switch-protocol", description = "Changes a group's protocol while it serves.")
    void switchProtocol(
            @Parameters(paramLabel = GROUP) String group,
            @Parameters(paramLabel = "PROTOCOL") Protocol protocol,
            @Mixin Remote remote)
            throws IOException {
        remote.change(in(group, opened -> opened.switchProtocol(protocol)), group + " runs " + protocol + ".");
    }

    @Command(name = "move-home", description = "Moves a group's voters into one zone, whose loss then stops it.")
    void moveHome(
            @Parameters(paramLabel = GROUP) String group,
            @Parameters(paramLabel = "ZONE") String zone,
            @Mixin Remote remote)
            throws IOException {
        remote.change(in(group, opened -> opened.moveHome(zone)), group + " has its voters in " + zone + ".");
    }

    @Command(name = "clear-home", description = "Spreads a group's voters over all zones again.")
    void clearHome(@Parameters(paramLabel = GROUP) String group, @Mixin Remote remote) throws IOException {
        remote.change(in(group, Group::clearHome), group + " has no home.");
    }

    @Command(name = "transfer-leader", description = "Makes a voter a group's leader of choice.")
    void transferLeader(
            @Parameters(paramLabel = GROUP) String group,
            @Parameters(paramLabel = NAME) String name,
            @Mixin Remote remote)
            throws IOException {
        remote.change(in(group, opened -> opened.transferLeadership(name)), name + " leads " + group + ".");
    }

    @Command(name = "master", description = "Shows a group's master, or hands the lease to another voter.")
    void master(
            @Parameters(paramLabel = GROUP) String group,
            @Option(names = "--hand-to", paramLabel = NAME, description = "The next master.") Optional<String> next,
            @Mixin Remote remote)
            throws IOException {
        try (Client client = remote.connect()) {
            next.ifPresent(name -> in(group, opened -> opened.master().handOver(name))
                    .apply(client)
                    .join());
            Optional<Master.Tenure> tenure = client.group(group).join().master().current();
            remote.printer.print(
                    Collections.singletonMap("master", tenure.orElse(null)),
                    tenure.map(held -> held.member() + " is master, with token " + held.token() + ".")
                            .orElse("There is no master now."));
        }
    }

    @Command(name = "snapshot", description = "Has the member that is asked save a snapshot of a group.")
    void snapshot(@Parameters(paramLabel = GROUP) String group, @Mixin Remote remote) throws IOException {
        try (Client client = remote.connect()) {
            long position = client.group(group).join().snapshot().join();
            remote.printer.print(Map.of("position", position), "Saved a snapshot at position " + position + ".");
        }
    }

    @Command(name = "log", description = "Prints commands from a group's log: as UTF-8, or in JSON as base64.")
    void log(
            @Parameters(paramLabel = GROUP) String group,
            @Option(names = "--from", paramLabel = "POSITION", description = "Default: the first that is kept.")
                    Optional<Long> from,
            @Option(names = "--limit", defaultValue = "100", paramLabel = "N", description = "Default: 100.") int limit,
            @Mixin Remote remote)
            throws IOException {
        try (Client client = remote.connect()) {
            Group opened = client.group(group).join();
            long first = from.orElseGet(() -> opened.status().join().firstKeptPosition());
            List<LoggedCommand> commands = opened.readLog(first, limit).join();
            remote.printer.print(
                    Map.of("commands", commands),
                    commands.stream()
                            .map(each -> each.position() + "  " + each.machine() + "  "
                                    + new String(each.command(), StandardCharsets.UTF_8))
                            .toList());
        }
    }

    @Command(
            name = "skip",
            description =
                    "Has all replicas pass over a command that no member has applied, and at which the member asked has halted.")
    void skip(
            @Parameters(paramLabel = GROUP) String group,
            @Parameters(paramLabel = "POSITION") long position,
            @Mixin Remote remote)
            throws IOException {
        remote.change(client -> client.skipCommand(group, position), group + " skips position " + position + ".");
    }

    @Command(
            name = "adopt-state",
            description = "Has the replicas that differ from a member's discard their state and copy that one."
                    + " Send it to that member.")
    void adoptState(
            @Parameters(paramLabel = GROUP) String group,
            @Parameters(paramLabel = NAME) String name,
            @Mixin Remote remote)
            throws IOException {
        remote.change(
                in(group, opened -> opened.adoptStateOf(name)),
                "The replicas of " + group + " that differ from " + name + " are copying its state.");
    }

    @Command(name = "backup", description = "Saves the state of all groups in a new file, while they serve.")
    void backup(
            @Parameters(paramLabel = "FILE") Path file,
            @Option(names = "--stale", description = "Needs no majority, and may lack acknowledged commands.")
                    boolean stale,
            @Mixin Remote remote)
            throws IOException {
        Path directory = file.toAbsolutePath().resolveSibling("");
        if (Files.exists(file)) throw new IOException(file + " exists already: choose a new name");
        if (!Files.isWritable(directory)) throw new IOException(directory + " does not exist, or cannot be written");
        Path part = Files.createTempFile(directory, ".backup", ".part");
        try (Client client = remote.connect();
                FileChannel out = FileChannel.open(part, StandardOpenOption.WRITE)) {
            Map<String, Long> positions =
                    client.backup(Channels.newOutputStream(out), stale ? Consistency.STALE : Consistency.LINEARIZABLE);
            out.force(true);
            Files.move(part, file);
            try (FileChannel names = FileChannel.open(directory)) {
                names.force(true);
            }
            printPositions(remote.printer, positions, "Saved " + file + ".");
        } finally {
            Files.deleteIfExists(part);
        }
    }

    @Command(name = "restore", description = "Prepares a new founder's empty data directory from a backup, offline.")
    void restore(
            @Parameters(paramLabel = "FILE") Path file,
            @Option(names = "--data-dir", required = true, paramLabel = "DIR", description = "Created if need be.")
                    Path dataDir,
            @Mixin BumpOption bump,
            @Mixin Printer printer)
            throws IOException {
        if (!Files.isReadable(file)) throw new IOException(file + " does not exist, or cannot be read");
        if (Files.isRegularFile(file) && BackupKind.of(file).isSnapshot()) {
            throw new IOException(file + " is a file of 'etcdctl snapshot save'. Start a new cluster, and fill it with"
                    + " 'hedgerow admin restore-keys " + file + "'");
        }
        try (InputStream in = Files.newInputStream(file)) {
            printPositions(
                    printer,
                    bump.count().isPresent()
                            ? Hedgerow.restore(in, dataDir, bump.count().getAsLong())
                            : Hedgerow.restore(in, dataDir),
                    "Prepared " + dataDir + ". Do the same for every founder of the new cluster, then start them.");
        }
    }

    private static void printPositions(Printer printer, Map<String, Long> positions, String done) throws IOException {
        List<String> lines = new ArrayList<>(List.of(done, "Commands after these positions are not in the backup:"));
        lines.addAll(Printer.table(
                "GROUP POSITION", positions.entrySet().stream().map(each -> List.of(each.getKey(), each.getValue()))));
        printer.print(Map.of("positions", positions), lines);
    }

    private static void admit(Remote remote, Function<Cluster, CompletableFuture<Member>> call) throws IOException {
        try (Client client = remote.connect()) {
            MemberRow added = MemberRow.of(call.apply(client.cluster()).join());
            remote.printer.print(added, added.name() + " may join at " + added.address() + ": start it now.");
        }
    }

    private static Function<Client, CompletableFuture<?>> in(
            String group, Function<Group, CompletableFuture<Void>> call) {
        return client -> client.group(group).thenCompose(call);
    }
}
