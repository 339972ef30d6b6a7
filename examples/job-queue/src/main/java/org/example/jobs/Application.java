package org.example.jobs;

import io.hedgerow.jackson.JacksonCodec;
import io.hedgerow.typed.MachineType;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Starts the process, and declares the group "jobs". */
@SpringBootApplication
public class Application {
    public static void main(String[] args) {
        SpringApplication.run(Application.class, args);
    }

    @Bean
    MachineType<JobQueue> jobs() {
        return JacksonCodec.machine(JobQueue.class, JobQueue::new);
    }
}
