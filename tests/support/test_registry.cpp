#include "tests/support/test_registry.h"

#include "core/toolkit/cutlass.h"
#include "core/toolkit/toolkit.h"
#include "tests/support/sandbox.h"

#include <QTest>

#include <QCoreApplication>
#include <QProcess>
#include <cstdio>
#include <map>

namespace kp::test {
namespace {

std::map<QString, TestFactory>& factories() {
    static std::map<QString, TestFactory> registered;
    return registered;
}

/// Qt Test keeps state between classes: after one that skips in initTestCase(), the rest would run nothing, and pass.
int runEachInItsOwnProcess(const QStringList& options) {
    int status = 0;
    sharedCacheRoot();
    for (const auto& [name, factory] : factories()) {
        if (QProcess::execute(QCoreApplication::applicationFilePath(), QStringList{name} + options) != 0) {
            std::fprintf(stderr, "%s failed.\n", qPrintable(name));
            status = 1;
        }
    }
    return status;
}

} // namespace

bool registerTest(const char* className, TestFactory factory) noexcept {
    return factories().emplace(className, factory).second;
}

int runRegisteredTests(QStringList arguments) {
    if (arguments.size() < 2 || arguments[1].startsWith('-'))
        return runEachInItsOwnProcess(arguments.mid(1));
    const QString name = arguments.takeAt(1);
    if (!factories().contains(name)) {
        std::fprintf(stderr, "There is no test class %s.\n", qPrintable(name));
        return 1;
    }
    try {
        return QTest::qExec(factories().at(name)().get(), arguments) == 0 ? 0 : 1;
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s threw: %s\n", qPrintable(name), failure.what());
        return 1;
    }
}

IsolatedHome::IsolatedHome() {
    const ToolkitSearch search = findToolkit();
    if (search.found)
        qputenv("KERNELPAD_CUDA", search.found->root.c_str());
    for (const fs::path& nvdisasm : search.disassemblers)
        qputenv("PATH", qgetenv("PATH") + ':' + nvdisasm.parent_path().c_str());
    qunsetenv("KERNELPAD_CACHE_DIR");
    if (const std::vector<fs::path> folders = findCutlass(); !folders.empty())
        qputenv("CUTLASS_PATH", folders.front().c_str());
    for (const char* variable : {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"})
        qputenv(variable, m_folder.filePath(variable).toLocal8Bit());
    qputenv("CUDA_CACHE_PATH", m_folder.filePath("driver-cache").toLocal8Bit());
}

} // namespace kp::test
