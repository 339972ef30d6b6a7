package io.hedgerow.internal.directory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member.Role;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.wire.Levels;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RefusalsTest {
    private static final GroupOptions PLAIN = GroupOptions.of("m");

    @Test
    void optionsThatWouldWeakenAGroupAreRefusedWithTheReason() {
        assertThatThrownBy(() -> PLAIN.withReplicas(1)).hasMessageContaining("survive no failure");
        assertThatThrownBy(() -> PLAIN.withReplicas(4)).hasMessageContaining("3 or 5");
        assertThatThrownBy(() -> PLAIN.withCommitQuorum(1)).hasMessageContaining("one disk");
        assertThatThrownBy(() -> PLAIN.withCommitQuorum(3).withReplicas(3))
                .hasMessageContaining("more than a majority");
        assertThatThrownBy(() -> PLAIN.withCommitQuorum(2).withProtocol(Protocol.MENCIUS))
                .hasMessageContaining("mencius");
        assertThatThrownBy(() -> PLAIN.withHome("a\nb")).hasMessageContaining("printable");
        assertThatThrownBy(() -> Refusals.checkNewGroup("g", PLAIN.withCommitQuorum(3), voters("a", "b", "c")))
                .hasMessageContaining("majority of its 3 voters");
    }

    @Test
    void aSwitchOfProtocolKeepsToTheGroupsQuorums() {
        Definition group = group(PLAIN.withCommitQuorum(2));
        group.checkSwitch(Protocol.RAFT, Levels.SECOND, false);

        assertThatThrownBy(() -> group.checkSwitch(Protocol.MENCIUS, Levels.SECOND, false))
                .isInstanceOf(RejectedException.class)
                .hasMessageContaining("commit quorum");
    }

    @Test
    void aWitnessIsAloneNeverVotesAndSharesNoZoneWithAVoter() {
        Membership two = voters("east", "west");
        Refusals.checkNewWitness(two, 0, List.of(group(PLAIN)));
        Membership witnessed = withWitness(two, "north");
        Refusals.checkChange(two, witnessed, List.of());
        Refusals.checkNewWitness(witnessed, witnessed.require("w").id(), List.of());

        assertThatThrownBy(() -> Refusals.checkNewWitness(witnessed, 0, List.of()))
                .hasMessageContaining("'w' already");
        assertThatThrownBy(() -> witnessed.promote("w")).hasMessageContaining("can never vote");
        assertThatThrownBy(() -> Refusals.checkChange(two, withWitness(two, "east"), List.of()))
                .hasMessageContaining("share the zone 'east'");
        assertThatThrownBy(() -> Refusals.checkChange(witnessed, witnessed.rezone(1, "north"), List.of()))
                .hasMessageContaining("share the zone 'north'");
        assertThatThrownBy(() -> Refusals.checkNewWitness(voters("east", "east", "east", "west"), 0, List.of()))
                .hasMessageContaining("'east' has more than half");
    }

    @Test
    void membersWithoutZonesMayHaveAWitness() {
        Membership two = voters("", "");
        Refusals.checkNewWitness(two, 0, List.of());
        Refusals.checkChange(two, withWitness(two, ""), List.of());

        assertThat(withWitness(two, "").plan().witness()).isEqualTo(99);
    }

    @Test
    void aWitnessAndACommitQuorumExcludeEachOtherUnlessTheGroupUsesNoWitness() {
        Membership four = voters("east", "east", "west", "west");
        Membership witnessed = withWitness(four, "north");
        GroupOptions flexible = PLAIN.withCommitQuorum(2);
        Refusals.checkNewGroup("g", flexible.withReplicas(3), witnessed);

        assertThatThrownBy(() -> Refusals.checkNewGroup("g", flexible, witnessed))
                .hasMessageContaining("both a witness and a commit quorum");
        assertThatThrownBy(() -> Refusals.checkNewWitness(four, 0, List.of(group(flexible))))
                .hasMessageContaining("both a witness and a commit quorum");
    }

    private static Membership voters(String... zones) {
        List<Seat> seats = IntStream.rangeClosed(1, zones.length)
                .mapToObj(id -> new Seat(id, "v" + id, "v:" + id, Role.VOTER, id, 0, zones[id - 1]))
                .toList();
        return new Membership(1, seats, List.of(), Map.of());
    }

    private static Membership withWitness(Membership members, String zone) {
        Membership added = members.add(99, "w", "w:1", Role.WITNESS, 0);
        return added.seat(added.require("w"), "w", "w:1", 99, zone);
    }

    private static Definition group(GroupOptions options) {
        return new Definition(
                1,
                "g",
                options,
                Configuration.first(options, voters("a", "b", "c").plan()),
                List.of());
    }
}
