package io.hedgerow.internal.shared;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongConsumer;

/**
 * Which of one shard's groups have dealings with each other member. The node keeps a link to those members, and news of a
 * link goes only to the groups that use it. It belongs to the shard's loop.
 */
public final class GroupsByMember {
    private final LongConsumer onFirstGroup;
    private final LongConsumer onLastGroupGone;
    private final Map<Long, List<Long>> membersOfGroup = new HashMap<>();
    private final Map<Long, Set<Long>> groupsOfMember = new HashMap<>();

    public GroupsByMember(LongConsumer onFirstGroup, LongConsumer onLastGroupGone) {
        this.onFirstGroup = onFirstGroup;
        this.onLastGroupGone = onLastGroupGone;
    }

    /** Replaces the members that the group deals with. */
    public void put(long group, List<Long> members) {
        List<Long> before = members.isEmpty() ? membersOfGroup.remove(group) : membersOfGroup.put(group, members);
        for (long member : members) {
            Set<Long> groups = groupsOfMember.computeIfAbsent(member, absent -> new TreeSet<>());
            if (groups.add(group) && groups.size() == 1) onFirstGroup.accept(member);
        }
        if (before == null) return;
        for (long member : before) {
            if (!members.contains(member)) remove(group, member);
        }
    }

    public List<Long> groupsOf(long member) {
        return List.copyOf(groupsOfMember.getOrDefault(member, Set.of()));
    }

    private void remove(long group, long member) {
        Set<Long> groups = Objects.requireNonNull(groupsOfMember.get(member));
        groups.remove(group);
        if (!groups.isEmpty()) return;
        groupsOfMember.remove(member);
        onLastGroupGone.accept(member);
    }
}
