<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hedgerow</groupId>
    <artifactId>hedgerow-parent</artifactId>
    <version>2.0.0</version>
  </parent>
  <artifactId>hedgerow-compatibility</artifactId>
  <description>Tests that released programs and data keep working. It is not shipped.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-bom</artifactId><version>${project.version}</version><type>pom</type></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-cli</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-jackson</artifactId></dependency> <!-- so that it is installed for the tutorial -->
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-testing</artifactId><scope>test</scope></dependency>
    <dependency><groupId>com.tngtech.archunit</groupId><artifactId>archunit</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.awaitility</groupId><artifactId>awaitility</artifactId><scope>test</scope></dependency>
    <dependency><groupId>io.netty</groupId><artifactId>netty-pkitesting</artifactId><scope>test</scope></dependency>
    <dependency>
      <groupId>io.hedgerow</groupId><artifactId>hedgerow-spring-boot-starter</artifactId><scope>test</scope>
      <exclusions>
        <!-- It would bring a second logger. -->
        <exclusion><groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-logging</artifactId></exclusion>
        <!-- The command's own dependencies decide these. -->
        <exclusion><groupId>io.hedgerow</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.yaml</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <!-- Installs the jars into a repository of their own, for the users' projects in src/it. -->
        <plugin>
          <artifactId>maven-invoker-plugin</artifactId>
          <version>3.10.1</version>
          <configuration>
            <skipInstallation>${skipTests}</skipInstallation>
            <skipInvocation>${skipTests}</skipInvocation>
            <localRepositoryPath>${project.build.directory}/repository</localRepositoryPath>
            <settingsFile>src/it/settings.xml</settingsFile>
            <mergeUserSettings>true</mergeUserSettings>
            <timeoutInSeconds>300</timeoutInSeconds>
            <streamLogsOnFailures>true</streamLogsOnFailures>
          </configuration>
          <executions>
            <execution><id>install</id><goals><goal>install</goal></goals></execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables><version>${project.version}</version></systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <execution><goals><goal>integration-test</goal><goal>verify</goal></goals></execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Builds a user's project. -->
    <profile>
      <id>newcomer</id>
      <activation><property><name>!quick</name></property></activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-invoker-plugin</artifactId>
            <executions>
              <execution>
                <id>newcomer</id>
                <goals><goal>run</goal></goals>
                <configuration>
                  <pomIncludes><pomInclude>newcomer/pom.xml</pomInclude></pomIncludes>
                  <cloneProjectsTo>${project.build.directory}/it</cloneProjectsTo>
                  <goals><goal>test</goal></goals>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- Works out the class paths for DependenciesIT, all in one run of Maven. -->
    <profile>
      <id>thorough</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-invoker-plugin</artifactId>
            <executions>
              <execution>
                <id>applications</id>
                <phase>pre-integration-test</phase>
                <goals><goal>run</goal></goals>
                <configuration>
                  <pomIncludes><pomInclude>applications/pom.xml</pomInclude></pomIncludes>
                  <cloneProjectsTo>${project.build.directory}/resolved</cloneProjectsTo>
                  <goals><goal>org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath</goal></goals>
                  <properties><mdep.outputFile>classpath.txt</mdep.outputFile></properties>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
