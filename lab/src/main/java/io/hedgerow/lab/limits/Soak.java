package io.hedgerow.lab.limits;

import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.local.Workspace;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Memory and disk during a long time at full load, with a closed-loop client on every member. */
public record Soak(int heapLimitMib, long commands, long errors, List<Sample> samples) {
    private static final int SAMPLES = 20;
    private static final int OUTSTANDING_EACH = 1_024;

    /** The rate since the sample before, and the greatest use of any member. The heap is what a collection leaves. */
    public record Sample(long second, long opsPerS, double heapMib, double buffersMib, double diskMib) {}

    public static Soak measure(Rig rig, Duration time) throws IOException {
        try (Workspace workspace = Workspace.under(rig.tempParent())) {
            List<MemberProcess> members = rig.start(workspace, State.IN_MEMORY, 1);
            long spellMillis = time.toMillis() / SAMPLES;
            List<Sample> samples = new ArrayList<>();
            WriteSummary total = WriteSummary.NOTHING;
            while (samples.size() < SAMPLES) {
                WriteSummary spell =
                        Rig.askAll(members, Request.WRITE, OUTSTANDING_EACH, Workload.DEFAULT_BYTES, spellMillis)
                                .stream()
                                .map(WriteSummary::of)
                                .reduce(WriteSummary.NOTHING, WriteSummary::plus);
                total = total.plus(spell);
                Usage usage = Rig.greatestUsage(members);
                long disk = members.stream()
                        .mapToLong(MemberProcess::diskBytes)
                        .max()
                        .orElseThrow();
                samples.add(new Sample(
                        (samples.size() + 1) * spellMillis / 1000,
                        spell.acknowledged() * 1000 / spellMillis,
                        Usage.mib(usage.heapBytes()),
                        Usage.mib(usage.bufferBytes()),
                        Usage.mib(disk)));
                rig.progress().accept("sample " + samples.size() + " of " + SAMPLES);
            }
            return new Soak(rig.heapMib(), total.acknowledged(), total.errors(), samples);
        }
    }
}
