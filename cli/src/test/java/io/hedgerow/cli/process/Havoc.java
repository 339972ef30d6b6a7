package io.hedgerow.cli.process;

import static org.awaitility.Awaitility.await;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Member;
import io.hedgerow.api.Protocol;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Does one harm at a time to a cluster, and waits until it is whole again. So a majority is always healthy. */
public final class Havoc implements AutoCloseable {
    /** This member is frozen and cut off but never restarted, so that a leak in it would show. */
    public static final String SURVIVOR = "a";

    private static final int LONGEST_FAULT_MILLIS = 6_000;

    public enum Kind {
        KILL,
        FREEZE,
        ISOLATE,
        CUT_ONE_LINK,
        DAMAGE_A_FILE,
        LOSE_THE_DISK,
        REMOVE_AND_ADD,
        SWITCH_PROTOCOL
    }

    private final ServeCluster cluster;
    private final Random random;
    private final Map<String, io.hedgerow.api.Client> admins = new TreeMap<>();

    public Havoc(ServeCluster cluster, Random random) throws IOException {
        this.cluster = cluster;
        this.random = random;
        for (String member : ServeCluster.MEMBERS) {
            admins.put(
                    member,
                    Hedgerow.client(cluster.adminAddress(member))
                            .findMembers(false)
                            .start());
        }
    }

    public void wreak(Kind kind) throws IOException, InterruptedException {
        String anyone = oneOf(ServeCluster.MEMBERS);
        String mortal = oneOf(ServeCluster.allBut(SURVIVOR));
        switch (kind) {
            case KILL -> {
                cluster.kill(List.of(mortal));
                letItLast();
                cluster.launch(mortal);
            }
            case FREEZE -> {
                cluster.freeze(anyone);
                letItLast();
                cluster.thaw(anyone);
            }
            case ISOLATE -> cut(anyone, ServeCluster.allBut(anyone));
            case CUT_ONE_LINK -> cut(anyone, List.of(oneOf(ServeCluster.allBut(anyone))));
            case DAMAGE_A_FILE -> {
                cluster.stop(mortal);
                flipABit(cluster.dataDir(mortal));
                cluster.launch(mortal);
            }
            case LOSE_THE_DISK -> {
                cluster.kill(List.of(mortal));
                empty(cluster.dataDir(mortal));
                cluster.launch(mortal);
            }
            case REMOVE_AND_ADD -> removeAndAdd(mortal);
            case SWITCH_PROTOCOL ->
                store(anyone).switchProtocol(oneOf(List.of(Protocol.values()))).join();
        }
        for (String member : ServeCluster.MEMBERS) awaitVoting(member);
    }

    /** Has every member save a snapshot, so that there is one to damage. */
    public void snapshot() {
        ServeCluster.MEMBERS.forEach(member -> store(member).snapshot().join());
    }

    private void cut(String member, List<String> others) throws InterruptedException {
        others.forEach(other -> cluster.cut(member, other));
        letItLast();
        cluster.heal();
    }

    private void removeAndAdd(String name) throws IOException {
        var members = admins.get(SURVIVOR).cluster();
        String address = members.freshMembers().join().stream()
                .filter(member -> member.name().equals(name))
                .findFirst()
                .orElseThrow()
                .address();
        members.remove(name).join();
        cluster.process(name).awaitExit();
        empty(cluster.dataDir(name));
        members.add(name, address, Member.Role.VOTER).join();
        cluster.launch(name, "--initial-cluster-state=existing");
    }

    private void awaitVoting(String member) {
        cluster.awaitServing(member);
        await(member + " votes")
                .atMost(ServeCluster.PATIENCE)
                .ignoreExceptions()
                .until(() -> {
                    GroupStatus status = store(member).status().join();
                    return status.state() == GroupStatus.State.SERVING
                            && status.learners().isEmpty()
                            && Set.copyOf(status.voters()).equals(Set.copyOf(ServeCluster.MEMBERS));
                });
    }

    private Group store(String member) {
        return admins.get(member).group("etcd").join();
    }

    /** Near the start of a file, since the rest of a segment may be unused. */
    private void flipABit(Path directory) throws IOException {
        Path victim = oneOf(files(directory).stream()
                .filter(file -> file.toFile().length() > 0)
                .toList());
        try (RandomAccessFile file = new RandomAccessFile(victim.toFile(), "rw")) {
            long place = random.nextLong(Math.min(file.length(), 64 << 10));
            file.seek(place);
            int damaged = file.read() ^ (1 << random.nextInt(Byte.SIZE));
            file.seek(place);
            file.write(damaged);
        }
    }

    private static void empty(Path directory) throws IOException {
        for (Path file : files(directory)) Files.delete(file);
    }

    private static List<Path> files(Path directory) throws IOException {
        try (Stream<Path> all = Files.walk(directory)) {
            return all.filter(Files::isRegularFile).sorted().toList();
        }
    }

    private void letItLast() throws InterruptedException {
        Thread.sleep(random.nextInt(LONGEST_FAULT_MILLIS));
    }

    private <T> T oneOf(List<T> options) {
        return options.get(random.nextInt(options.size()));
    }

    @Override
    public void close() {
        admins.values().forEach(io.hedgerow.api.Client::close);
    }
}
