#pragma once

#include "core/worker/connection.h"

namespace kp {

/// A Compiler in a worker process, which is started by the first call.
class CompilerClient : public Compiler {
public:
    explicit CompilerClient(std::vector<std::string> command) : m_worker({std::move(command)}) {}

    CompileOutput compile(const CompileRequest& request, const std::stop_token& stop) override;
    std::vector<int> supportedCapabilities() override;

private:
    CompileOutput compileOnce(const CompileRequest& request, const std::stop_token& stop);

    WorkerConnection m_worker;
};

} // namespace kp
