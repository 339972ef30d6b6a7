package io.hedgerow.peers;

import io.hedgerow.lab.local.Loopback;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * One member's place in a cluster.
 *
 * @param ports for every member, the loopback ports that it may bind
 */
record Seat(int member, Path directory, List<List<Integer>> ports) {
    int ownPort() {
        return ports.get(member).get(0);
    }

    String address(int ofMember, int portIndex) {
        return Loopback.HOST + ":" + ports.get(ofMember).get(portIndex);
    }

    <T> List<T> eachMember(IntFunction<T> describe) {
        return IntStream.range(0, ports.size()).mapToObj(describe).toList();
    }
}
