<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hedgerow</groupId>
    <artifactId>hedgerow-parent</artifactId>
    <version>2.0.0</version>
  </parent>
  <artifactId>hedgerow-core</artifactId>
  <description>The replication library.</description>

  <properties>
    <internal>false</internal>
    <netty.version>${netty41.version}</netty.version>
  </properties>

  <dependencies>
    <!-- Only Netty's outermost jars are named, so that Maven prefers the application's versions of those below. -->
    <dependency><groupId>io.netty</groupId><artifactId>netty-handler</artifactId></dependency>
    <dependency>
      <groupId>io.netty</groupId><artifactId>netty-transport-native-epoll</artifactId>
      <classifier>linux-x86_64</classifier><scope>compile</scope>
    </dependency>
    <dependency><groupId>org.jctools</groupId><artifactId>jctools-core</artifactId></dependency>
    <dependency>
      <groupId>io.netty</groupId><artifactId>netty-pkitesting</artifactId><version>${netty42.version}</version><scope>test</scope>
    </dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><scope>test</scope></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-testing</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.awaitility</groupId><artifactId>awaitility</artifactId><scope>test</scope></dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId><artifactId>jmh-core</artifactId><version>${jmh.version}</version><scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- Microbenchmarks of the hot parts: mvn -q -Dquick -Pjmh -pl core test-compile exec:exec -->
    <profile>
      <id>jmh</id>
      <properties><jmh.options>-bm avgt -tu ns -f 1 -wi 2 -w 1 -i 3 -r 1</jmh.options></properties>
      <build>
        <directory>${project.basedir}/target/jmh</directory>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <annotationProcessorPaths>
                    <path><groupId>org.openjdk.jmh</groupId><artifactId>jmh-generator-annprocess</artifactId><version>${jmh.version}</version></path>
                  </annotationProcessorPaths>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <classpathScope>test</classpathScope>
              <commandlineArgs>-cp %classpath org.openjdk.jmh.Main ${jmh.options}</commandlineArgs>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
