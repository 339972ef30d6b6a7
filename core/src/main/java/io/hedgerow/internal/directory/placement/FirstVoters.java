package io.hedgerow.internal.directory.placement;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.internal.consensus.Host;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Chooses the voters of new placed groups. It is valid for as long as the sites and all other plans stay as they are. */
public final class FirstVoters {
    private final Candidates present;
    private final Candidates all;

    public FirstVoters(List<Site> sites, Map<Long, Long> loads) {
        present = new Candidates(sites, loads);
        all = sites.stream().allMatch(Site::isUp)
                ? present
                : new Candidates(
                        sites.stream().map(site -> site.with(Site.Presence.UP)).toList(), loads);
    }

    /**
     * Takes members that are away only if too few are up. A cluster that was restored from a backup may lack the members or
     * the home altogether; the group then starts with what there is, and the {@link Placer} mends that later.
     */
    public List<Long> choose(long group, GroupOptions options) {
        List<Long> voters = new ArrayList<>();
        while (voters.size() < options.replicas()) {
            long next = present.choose(voters, options.home());
            if (next == Host.NOBODY) next = all.choose(voters, options.home());
            if (next == Host.NOBODY) next = all.choose(voters, "");
            if (next == Host.NOBODY) break;
            voters.add(next);
        }
        // A group prefers the leader at the index of its id. The same voters get group after group, and must take
        // turns.
        Collections.rotate(voters, (int) ((group - present.load(voters.get(0))) % voters.size()));
        for (long voter : voters) {
            present.charge(voter, 1);
            if (all != present) all.charge(voter, 1);
        }
        return List.copyOf(voters);
    }
}
