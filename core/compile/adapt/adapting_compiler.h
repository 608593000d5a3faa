#pragma once

#include "core/compile/compiler.h"
#include "core/toolkit/toolkit.h"

namespace kp {

/// Makes another compiler take whole programs: host code is left out, and template arguments and launch sizes are
/// read from it. A source that the other compiler accepts, and reads as nvcc does, is left unchanged. One that needs
/// sm_90a or its like is built for that. See docs/reference/host-code.md.
class AdaptingCompiler : public Compiler {
public:
    AdaptingCompiler(Toolkit toolkit, Compiler& inner) : m_toolkit(std::move(toolkit)), m_inner(inner) {}

    CompileOutput compile(const CompileRequest& request, const std::stop_token& stop) override;
    std::vector<int> supportedCapabilities() override { return m_inner.supportedCapabilities(); }

private:
    CompileOutput compileAsAsked(const CompileRequest& request, const std::stop_token& stop);

    Toolkit m_toolkit;
    Compiler& m_inner;
};

} // namespace kp
