package io.hedgerow.internal.history;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.ProtocolNumbers;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import java.util.stream.Stream;

/**
 * Who takes part in a group, and by which protocol.
 *
 * @param epoch grows with each seal, which ends one core and begins another
 * @param version grows with every change; a change must name the version that it replaces
 * @param plan the version of the {@link Plan} last followed, so that a member with an older one cannot undo it
 */
public record Configuration(
        long epoch, long version, Protocol protocol, Voters voters, List<Long> learners, long plan) {

    public static Configuration first(Protocol protocol, Plan plan) {
        return new Configuration(1, 1, protocol, Voters.of(plan.voters()), plan.learners(), plan.version());
    }

    public static Configuration read(Decoder in) {
        return new Configuration(
                in.varint(), in.varint(), ProtocolNumbers.read(in), Voters.read(in), in.ids(), in.varint());
    }

    public void write(Encoder out) {
        voters.write(out.varint(epoch).varint(version).u8(ProtocolNumbers.of(protocol)));
        out.ids(learners).varint(plan);
    }

    public boolean includes(long member) {
        return voters.contains(member) || learners.contains(member);
    }

    /** The next epoch. Voters that drop out stay as learners, until a decision of the new ones shows that they can. */
    public Configuration sealed(Protocol nextProtocol, List<Long> nextVoters) {
        Voters next = Voters.of(nextVoters);
        return new Configuration(epoch + 1, version + 1, nextProtocol, next, othersThan(next), plan);
    }

    /** The same epoch, after its protocol has changed the voters in its own way. */
    Configuration withVoters(Voters next) {
        return new Configuration(epoch, version + 1, protocol, next, othersThan(next), plan);
    }

    public Configuration withLearners(List<Long> next, long nextPlan) {
        return new Configuration(epoch, version + 1, protocol, voters, next, nextPlan);
    }

    private List<Long> othersThan(Voters next) {
        return Stream.concat(voters.all().stream(), learners.stream())
                .filter(member -> !next.contains(member))
                .toList();
    }
}
