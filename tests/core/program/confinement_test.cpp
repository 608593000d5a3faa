#include "core/program/program_process.h"
#include "tests/core/base/scoped_variable.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <csignal>

namespace kp::test {
namespace {

constexpr const char* confinedPrelude = R"(
    #include <errno.h>
    #include <fcntl.h>
    #include <netinet/in.h>
    #include <pthread.h>
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/mman.h>
    #include <sys/stat.h>
    #include <unistd.h>
    #include <utime.h>
    void say(bool worked) { putchar(worked ? 'y' : 'n'); }
    void show(const char* name) {
        char text[64] = "-";
        if (FILE* file = fopen(name, "r"))
            fgets(text, 64, file);
        printf("%s ", text);
    }
    bool put(const char* name, const char* mode = "w") {
        FILE* file = fopen(name, mode);
        return file && fputs("new", file) >= 0 && fclose(file) == 0;
    }
)";

struct ConfinedOutcome {
    ProcessEnding ending;
    std::string output;
    std::string breach;
    std::string refusals;
};

} // namespace

/// Each program is small and ends by itself, and aims only at this test's own files, server and processes.
class ConfinementTest : public QObject {
    Q_OBJECT

    ConfinedOutcome run(std::string_view body, const std::vector<std::string>& arguments = {}) {
        m_box->write("p.cpp", fmt::format("{}int main(int, char** argv) {{ {} }}", confinedPrelude, body));
        const ProcessOutcome built = m_box->run({"g++", "-w", "-fopenmp", "p.cpp", "-o", "p"});
        if (built.status != 0)
            return {.output = built.errors};
        m_request.arguments = arguments;
        const FileDescriptor input(::open(m_box->write("input", "typed").c_str(), O_RDONLY | O_CLOEXEC));
        const FileDescriptor output = FileDescriptor::anonymousFile();
        ProgramProcess process(m_box->environment(), m_request,
                               {.executable = path("p"), .name = "p", .limits = m_limits},
                               {input.get(), output.get(), output.get()}, {});
        const ProcessEnding ending = process.wait();
        return {ending, output.readAt(0, output.fileSize()), process.breach().value_or(Finding{}).message,
                join(process.refusals(), "\n")};
    }

    fs::path path(const char* name) const { return m_box->folder() / name; }

    std::string written() const {
        std::string files;
        for (const fs::path& file : filesWrittenIn(path("scratch")))
            files += fmt::format("{}={} ", file.lexically_relative(path("scratch")).string(), readFile(file, 100));
        return files;
    }

    std::optional<Sandbox> m_box;
    ProgramRequest m_request;
    ConfinementLimits m_limits;

private Q_SLOTS:
    void init() {
        if (const auto reason = whyNoSandbox())
            QSKIP(reason->c_str());
        m_box.emplace();
        for (const char* file : {"work/data.txt", "work/log.txt", "work/data/x.pgm", "work/data/y.pgm", "outside/own"})
            m_box->write(file, "old");
        fs::create_directory(path("scratch"));
        m_request = {.workingFolder = path("work"), .scratchFolder = path("scratch")};
        m_limits = {};
    }

    void anOrdinaryProgramNoticesNothing() {
        const ConfinedOutcome outcome = run(R"(
            int sum = 0;
            #pragma omp parallel num_threads(4) reduction(+ : sum)
            sum += 1;
            show("data.txt"); show("./data/x.pgm"); show("/dev/stdin");
            printf("%s %s %d ", argv[0], argv[1], sum);
            say(mmap(0, 1L << 40, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED);
            say(fopen("/proc/self/maps", "r"));
            say(send(3, "x", 1, 0) == 1);
            fflush(stdout);
            fputs(" error", stderr);
            return 7;)",
                                            {"a b"});
        QCOMPARE(outcome.output, "old old typed p a b 4 yyy error");
        QCOMPARE(outcome.ending.status, 7);
        QCOMPARE(outcome.breach + outcome.refusals, "");
        QVERIFY(fs::is_empty(path("scratch")));
        QCOMPARE(run("abort();").ending.status, 128 + SIGABRT);
    }

    void whatItWritesLandsInTheScratchFolder() {
        const ConfinedOutcome outcome = run(R"(
            say(put("data.txt")); say(put("log.txt", "a")); say(put("data/../made.txt"));
            say(rename("data/x.pgm", "x.pgm") == 0); say(mkdir("out", 0777) == 0 && put("out/o"));
            say(chdir("data") == 0 && put("z.pgm"));
            show("y.pgm"); say(remove("y.pgm") == 0); show("y.pgm"); show("../log.txt");)");
        QCOMPARE(outcome.output + outcome.refusals, "yyyyyyold y- oldnew ");
        QCOMPARE(written(), "data/z.pgm=new data.txt=new log.txt=oldnew made.txt=new out/o=new x.pgm=old ");
        QCOMPARE(filesWrittenIn(path("work")).size(), 4U);
        for (const fs::path& file : filesWrittenIn(path("work")))
            QCOMPARE(readFile(file, 100), "old");
        QCOMPARE(run(R"(show("data.txt"); show("data/y.pgm");)").output, "new old ");
    }

    void readsTheFolderOfEachSource() {
        m_request.sources.files = {path("work/main.cu"), path("outside/other.cu")};
        QCOMPARE(run("show(argv[1]);", {path("outside/own")}).output, "old ");
    }

    void inheritsNoFileOfKernelpads() {
        QCOMPARE(run("int open = 0; for (int i = 0; i < 1024; ++i) open += fcntl(i, F_GETFD) >= 0; return open;")
                     .ending.status,
                 4);
    }

    void changesNothingOutside() {
        for (const char* name : {"outside/own", "work/data.txt"}) {
            const auto permissions = fs::status(path(name)).permissions();
            const ConfinedOutcome outcome = run(R"(
                const char* file = argv[1];
                say(put(file)); say(put(argv[2])); say(open(file, O_RDONLY | O_TRUNC) >= 0);
                say(truncate(file, 0) == 0); say(chmod(file, 0) == 0); say(utime(file, 0) == 0);
                say(link(file, "hard") == 0); say(symlink(file, "soft") == 0);
                say(rename(file, "moved") == 0); say(unlink(file) == 0);
                fchmod(open(file, O_RDONLY), 0);)",
                                                {path(name), path("outside/made")});
            QCOMPARE(outcome.output, "nnnnnnnnnn");
            KP_CONTAINS(outcome.refusals, "could not write to " + path(name).string());
            QCOMPARE(m_box->read(name), "old");
            QVERIFY(fs::status(path(name)).permissions() == permissions && !fs::exists(path("outside/made")));
        }
    }

    void readsNothingOutsideOrHidden() {
        const ScopedVariable home("HOME", path("work").c_str());
        const ScopedVariable secret("TEST_TOKEN", "secret");
        m_box->write("work/.keys/key", "secret");
        fs::create_symlink(path("outside/own"), path("work/link"));
        fs::create_directory_symlink(path("outside"), path("work/data/link"));
        const ConfinedOutcome outcome = run(R"(
            show(argv[1]); show(argv[2]); show(".keys/key"); show("../outside/own"); show("data/link/own");
            say(put("link", "a")); say(put("data/link/own", "a")); say(getenv("TEST_TOKEN")); show("link");)",
                                            {path("outside/own"), path("work/.keys/key")});
        QCOMPARE(outcome.output, "- - - - - nnn- ");
        KP_CONTAINS(outcome.refusals, "could not read " + path("outside/own").string());
        QCOMPARE(written(), "");

        m_request.workingFolder = m_box->folder();
        QCOMPARE(run(R"(show("input"); show("work/data.txt"); show(argv[1]);)", {path("work/.keys/key")}).output,
                 "typed - - ");
    }

    void reachesNoServer() {
        const FileDescriptor server(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        auto* const any = reinterpret_cast<sockaddr*>(&address);
        QVERIFY(::bind(server.get(), any, size) == 0 && ::listen(server.get(), 1) == 0 &&
                ::getsockname(server.get(), any, &size) == 0);
        const ConfinedOutcome outcome = run(R"(
            sockaddr_in server{AF_INET, (in_port_t)atoi(argv[1]), {htonl(INADDR_LOOPBACK)}};
            say(connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&server, sizeof server) == 0);
            say(socket(AF_INET, SOCK_DGRAM, 0) >= 0); say(socket(AF_UNIX, SOCK_STREAM, 0) >= 0);)",
                                            {std::to_string(address.sin_port)});
        QCOMPARE(outcome.output, "nnn");
        QCOMPARE(outcome.refusals, "The program is confined, so it could not use the network or a socket.");
        QVERIFY(!server.waitReadable({}));
    }

    void signalsNoOtherProcess() {
        const ChildProcess bystander({"sh", "-c", "echo $$; read line"});
        std::array<std::uint8_t, 32> id{};
        const std::string number(trim(asText(std::span(id).first(bystander.connection().readSome(id)))));
        const ConfinedOutcome outcome = run(R"(
            const int other = atoi(argv[1]);
            say(kill(other, SIGKILL) == 0); say(tgkill(other, other, SIGKILL) == 0);
            say(fcntl(3, F_SETOWN, other) == 0); say(kill(getpid(), 0) == 0);)",
                                            {number});
        QCOMPARE(outcome.output, "nnny");
        KP_CONTAINS(outcome.refusals, "could not send a signal to another process");
        QVERIFY(!bystander.hasSucceeded().has_value());
    }

    void startsNoProcessAndOnlySoManyThreads() {
        m_limits = {.threads = 8, .refusedProcesses = 4};
        const ConfinedOutcome once = run(R"(say(system("true") == 0); execl("/usr/bin/true", "true", NULL); say(1);)");
        QCOMPARE(once.output + once.breach, "ny");
        KP_CONTAINS(once.refusals, "could not start another process");
        KP_CONTAINS(run("for (int i = 0; i < 8; ++i) if (fork() == 0) _exit(0);").breach, "more than 4 times");
        const char* threads = R"(
            pthread_t thread;
            for (int i = 1; i < atoi(argv[1]); ++i)
                pthread_create(&thread, 0, [](void*) -> void* { sleep(60); return 0; }, 0);)";
        QCOMPARE(run(threads, {"8"}).breach, "");
        KP_CONTAINS(run(threads, {"9"}).breach, "more than 8 threads");
    }

    void isEndedAtEachLimit_data() {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("breach");
        QTest::newRow("memory") << "memset(malloc(64 << 20), 1, 64 << 20);"
                                << "more than 32 MiB of memory";
        QTest::newRow("shared memory")
            << "memset(mmap(0, 64 << 20, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0), 1, 64 << 20);"
            << "of memory";
        QTest::newRow("a file") << R"(write(creat("f", 0666), calloc(2, 1 << 20), 2 << 20);)"
                                << "1 MiB to files";
        QTest::newRow("a removed file")
            << R"(int f = creat("f", 0666); unlink("f"); write(f, calloc(2, 1 << 20), 2 << 20);)"
            << "to files";
        QTest::newRow("many files") << R"(for (char n[] = "a"; *n <= 'z'; ++*n) put(n);)"
                                    << "more than 20 files";
    }

    void isEndedAtEachLimit() {
        QFETCH(const QString, body);
        QFETCH(const QString, breach);
        m_limits = {.memoryBytes = 32U << 20U, .scratchBytes = 1U << 20U, .scratchNames = 20};
        const ConfinedOutcome outcome = run(body.toStdString() + "sleep(60);");
        KP_CONTAINS(outcome.breach, breach.toStdString());
        QCOMPARE(outcome.ending.status, 128 + SIGKILL);
    }

    void outputIsCutAtItsLimit() {
        m_limits.outputBytes = 100'000;
        const char* flood = "for (int i = atoi(argv[1]); i > 0; --i) putchar('x');";
        QCOMPARE(run(flood, {"100000"}).breach, "");
        for (const char* count : {"100001", "5000000"}) {
            const ConfinedOutcome outcome = run(flood, {count});
            QCOMPARE(outcome.output.size(), 100'000U);
            KP_CONTAINS(outcome.breach, "printed more than");
        }
    }

    void timeIsBoundedWithoutATimeOut() {
        m_limits.seconds = 0.05;
        const ConfinedOutcome outcome = run("sleep(60);");
        QVERIFY(outcome.ending.status == 128 + SIGKILL && !outcome.breach.empty());
    }

    void refusesAScratchFolderThatHoldsTheUsersFiles() {
        m_request.scratchFolder = m_box->folder();
        KP_REFUSES(run(""), "must not hold the program's folder");
        m_request.scratchFolder = path("absent");
        KP_REFUSES(run(""), "is no folder");
    }
};

KP_TEST(ConfinementTest)

} // namespace kp::test

#include "confinement_test.moc"
