package io.hedgerow.lab.limits;

import io.hedgerow.lab.local.LocalCluster;
import io.hedgerow.lab.local.Loopback;
import io.hedgerow.lab.local.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Where and in what heap a measurement's three members run.
 *
 * @param progress told what is happening, a line at a time
 */
public record Rig(Path tempParent, int heapMib, Consumer<String> progress) {
    private static final int MEMBERS = 3;

    /** Starts the members, and opens some groups on each. */
    List<MemberProcess> start(Workspace workspace, State state, int groups) throws IOException {
        progress.accept("starting " + MEMBERS + " members, each with a heap of " + heapMib + " MiB");
        Map<String, String> founders = Loopback.addresses(LocalCluster.names(MEMBERS));
        List<MemberProcess> members = new ArrayList<>();
        for (String name : founders.keySet()) {
            Path directory = workspace.directory().resolve(name);
            members.add(workspace.own(new MemberProcess(name, directory, founders, state, heapMib)));
        }
        for (MemberProcess member : members) member.ask(Request.OPEN_GROUPS, groups);
        return members;
    }

    /** Has all members work on a request at once. */
    static List<long[]> askAll(List<MemberProcess> members, Request request, long... arguments) throws IOException {
        members.forEach(member -> member.send(request, arguments));
        List<long[]> answers = new ArrayList<>();
        for (MemberProcess member : members) answers.add(member.receive());
        return answers;
    }

    /** The greatest of each figure over the members. */
    static Usage greatestUsage(List<MemberProcess> members) throws IOException {
        return Usage.of(askAll(members, Request.USAGE).stream()
                .reduce((one, other) -> IntStream.range(0, one.length)
                        .mapToLong(figure -> Math.max(one[figure], other[figure]))
                        .toArray())
                .orElseThrow());
    }
}
