<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hedgerow</groupId>
    <artifactId>hedgerow-parent</artifactId>
    <version>2.0.0</version>
  </parent>
  <artifactId>hedgerow-spring-boot-starter</artifactId>
  <description>Runs a node in a Spring Boot application.</description>

  <properties>
    <internal>false</internal>
    <!-- The oldest that is supported. An application's own parent decides which one runs. -->
    <spring-boot.version>3.3.5</spring-boot.version>
    <spring-boot-4.version>4.0.0</spring-boot-4.version>
    <maven.compiler.parameters>true</maven.compiler.parameters>
  </properties>

  <dependencies>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-core</artifactId></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-jackson</artifactId></dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter</artifactId><version>${spring-boot.version}</version>
    </dependency>

    <!-- These are used only if the application has Micrometer or Actuator. -->
    <dependency>
      <groupId>io.hedgerow</groupId><artifactId>hedgerow-micrometer</artifactId>
      <exclusions><exclusion><groupId>io.micrometer</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency><groupId>io.micrometer</groupId><artifactId>micrometer-core</artifactId><optional>true</optional></dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId><artifactId>spring-boot-actuator</artifactId><version>${spring-boot.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId><artifactId>spring-boot-health</artifactId><version>${spring-boot-4.version}</version>
      <optional>true</optional>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>

    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-testing</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.awaitility</groupId><artifactId>awaitility</artifactId><scope>test</scope></dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId><artifactId>spring-boot-test</artifactId><version>${spring-boot.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>org.springframework.boot</groupId><artifactId>spring-boot-configuration-processor</artifactId>
                  <version>${spring-boot.version}</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- It is there to compile against, and does not belong beside Spring Boot 3. -->
          <classpathDependencyExcludes><exclude>org.springframework.boot:spring-boot-health</exclude></classpathDependencyExcludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive><manifestEntries><Automatic-Module-Name>io.hedgerow.spring</Automatic-Module-Name></manifestEntries></archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
