package io.hedgerow.spring;

import static io.hedgerow.spring.Applications.visits;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.Published;
import io.hedgerow.spring.Counter.Add;
import io.hedgerow.spring.Counter.Changed;
import io.hedgerow.typed.MachineType;
import io.hedgerow.typed.TypedGroup;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Timeout(60)
class ListenersTest {
    @TempDir
    Path dir;

    static final class Recorder implements GroupListener<Changed> {
        final BlockingQueue<String> calls = new LinkedBlockingQueue<>();
        volatile Runnable afterEvent = () -> {};

        @Override
        public void onEvent(Published<Changed> published) {
            calls.add("total " + published.event().total());
            afterEvent.run();
        }

        @Override
        public void catchUp(long position) {
            calls.add("catch up");
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Lambda {
        final CompletableFuture<Changed> heard = new CompletableFuture<>();

        @Bean
        GroupListener<Changed> listener() {
            return published -> heard.complete(published.event());
        }
    }

    @Test
    void aListenerGoesOnAfterItThrows() {
        new Applications(dir).alone().withBean(Recorder.class).run(context -> {
            Recorder recorder = context.getBean(Recorder.class);
            recorder.afterEvent = () -> {
                throw new IllegalStateException("as the test intends");
            };
            assertThat(recorder.calls.take()).isEqualTo("catch up");

            visits(context).submit(new Add(1));
            visits(context).submit(new Add(2));

            assertThat(recorder.calls.take()).isEqualTo("total 1");
            assertThat(recorder.calls.take()).isEqualTo("total 3");
        });
    }

    @Test
    void aListenerThatFellBehindIsToldToCatchUp() {
        new Applications(dir)
                .alone()
                .withBean(Recorder.class)
                .withPropertyValues("hedgerow.limits.event-retention=64KB")
                .run(context -> {
                    Recorder recorder = context.getBean(Recorder.class);
                    CompletableFuture<Void> gate = new CompletableFuture<>();
                    recorder.afterEvent = gate::join;
                    assertThat(recorder.calls.take()).isEqualTo("catch up");
                    TypedGroup<Counter> visits = visits(context);
                    visits.submit(new Add(1));
                    assertThat(recorder.calls.take()).isEqualTo("total 1");
                    for (int i = 0; i < 1000; i++) visits.submit(new Add(1));
                    visits.submit(new Add(1)).join();

                    gate.complete(null);

                    assertThat(recorder.calls.take()).isEqualTo("catch up");
                    visits.submit(new Add(1));
                    assertThat(recorder.calls.take()).isEqualTo("total 1003");
                });
    }

    @Test
    void aLambdaMayListen() {
        new Applications(dir)
                .alone()
                .withUserConfiguration(Lambda.class)
                .run(context -> await().untilAsserted(() -> {
                    visits(context).submit(new Add(0)).join();
                    assertThat(context.getBean(Lambda.class).heard).isCompletedWithValue(new Changed(0));
                }));
    }

    @Test
    void aListenerMustChooseBetweenGroupsOfOneState() {
        new Applications(dir)
                .alone()
                .withBean("sales", MachineType.class, Counter::type)
                .withBean(Recorder.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining("needs one group that publishes Changed"));
    }
}
