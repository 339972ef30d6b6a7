package io.hedgerow.spring;

import static io.hedgerow.spring.Applications.visits;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.Group;
import io.hedgerow.api.Master;
import io.hedgerow.api.Node;
import io.hedgerow.api.Published;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.api.Subscription;
import io.hedgerow.jackson.JacksonCodec;
import io.hedgerow.spring.Counter.Add;
import io.hedgerow.spring.Counter.Changed;
import io.hedgerow.typed.Command;
import io.hedgerow.typed.Context;
import io.hedgerow.typed.MachineType;
import io.hedgerow.typed.TypedGroup;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

@Timeout(60)
class GroupsTest {
    @TempDir
    Path dir;

    static final class Flag {
        boolean up;

        record Raise() implements Command<Flag, Boolean> {
            @Override
            public Boolean apply(Flag flag, Context<Flag> context) {
                flag.up = true;
                return flag.up;
            }
        }
    }

    record Injected(
            TypedGroup<Flag> flag,
            @Qualifier("sales") TypedGroup<Counter> counter,
            @Qualifier("plain") Group bytes) {}

    @Configuration(proxyBeanMethods = false)
    @Import(Injected.class)
    static class MoreGroups {
        @Bean
        MachineType<Counter> sales() {
            return Counter.type();
        }

        @Bean
        MachineType<Flag> flag() {
            return JacksonCodec.machine(Flag.class, Flag::new);
        }

        @Bean
        MachineFactory plain() {
            return Counter.type()::get;
        }
    }

    @Test
    void groupsAreInjectedByStateOrByName() {
        new Applications(dir).alone().withUserConfiguration(MoreGroups.class).run(context -> {
            Injected injected = context.getBean(Injected.class);

            assertThat(injected.flag.submit(new Flag.Raise()).join()).isTrue();
            assertThat(injected.counter.untyped().name()).isEqualTo("sales");
            assertThat(injected.bytes.status().join().name()).isEqualTo("plain");
        });
    }

    @Test
    void earlyCallsAndSubscriptionsGoOnInOrderOnceTheFoundersMeet() {
        Applications applications = new Applications(dir);
        applications
                .oneOfTwo()
                .withPropertyValues("hedgerow.groups.visits.master-lease=2s", "hedgerow.limits.call-timeout=40s")
                .run(context -> {
                    TypedGroup<Counter> visits = visits(context);
                    List<Long> heard = new CopyOnWriteArrayList<>();
                    List<Published<Changed>> unwanted = new CopyOnWriteArrayList<>();
                    CompletableFuture<Master.Tenure> tenure = new CompletableFuture<>();
                    Subscription kept = visits.subscribe(
                            1, Changed.class, each -> heard.add(each.event().total()));
                    visits.subscribe(1, Changed.class, unwanted::add).close();
                    Master master = visits.untyped().master();
                    master.onChange(current -> current.ifPresent(tenure::complete));
                    byte[] reused = Counter.type().encode(new Add(1));
                    visits.untyped().submit(reused);
                    Arrays.fill(reused, (byte) 0);
                    visits.submit(new Add(10));
                    CompletableFuture<Long> last = visits.submit(new Add(100));
                    assertThat(master.current()).isEmpty();
                    assertThat(last).isNotDone();

                    try (Node other = applications.startTheOther()) {
                        assertThat(last.join()).isEqualTo(111);
                        await().untilAsserted(() -> assertThat(heard).containsExactly(1L, 11L, 111L));
                        assertThat(tenure.join().member()).isIn("a", other.name());
                        assertThat(master.current()).isPresent();
                        kept.close();
                        assertThat(kept.ended()).isCompleted();
                        assertThat(unwanted).isEmpty();
                    }
                });
    }

    @Test
    void aCallThatWaitedTooLongSaysWhyAndIsNeverSent() {
        Applications applications = new Applications(dir);
        applications
                .oneOfTwo()
                .withPropertyValues("hedgerow.limits.call-timeout=2s")
                .run(context -> {
                    RejectedException refusal = refusalOf(visits(context).submit(new Add(1)));

                    assertThat(refusal.reason()).isEqualTo(Reason.TIMED_OUT);
                    assertThat(refusal)
                            .hasMessage("group 'visits' is not open yet: "
                                    + context.getBean(Node.class).health().join());
                    try (Node other = applications.startTheOther()) {
                        other.ready().join();
                        await().ignoreExceptions()
                                .until(() -> visits(context).submit(new Add(0)).join() >= 0);
                        assertThat(visits(context).submit(new Add(0)).join()).isZero();
                    }
                });
    }

    @Test
    void whatWaitsIsBoundedAndEndsWithTheApplication() {
        new Applications(dir).oneOfTwo().run(context -> {
            Group group = visits(context).untyped();
            Subscription subscription = group.subscribe(1, event -> {});
            CompletableFuture<Result> first = group.submit(new byte[33 << 20]);
            assertThat(refusalOf(group.submit(new byte[1])).reason()).isEqualTo(Reason.OVERLOADED);

            context.close();

            assertThat(List.of(first, subscription.ended(), group.status()))
                    .allSatisfy(call -> assertThat(refusalOf(call).reason()).isEqualTo(Reason.STOPPED));
        });
    }

    private static RejectedException refusalOf(CompletableFuture<?> call) {
        return (RejectedException) call.handle((result, failure) -> failure).join();
    }
}
