#pragma once

#include "core/tune/tune_subject.h"

namespace kp {

/// Knows what each swept name stands for, and puts a candidate's values into a project.
class Configurator {
public:
    Configurator() = default;
    /// Throws Error for a name that would change nothing.
    explicit Configurator(const TuneSubject& subject);

    const std::vector<Sweep>& sweeps() const { return m_sweeps; }
    void markAsSize(std::size_t sweep) { m_sweeps.at(sweep).isSize = true; }
    /// Whether the project has a value of its own for each swept name that is no size.
    bool isStatedByProject() const;

    /// Sets the defines and the template's instance. Names that `config` lacks keep the project's values.
    void applyToBuild(const Config& config, Project& project) const;
    /// Gives the kernel of that build the subject's launch, with the other values.
    void applyToLaunch(const Config& config, const std::string& kernel, Project& project) const;

private:
    SweepRole roleOf(const std::string& name) const;

    std::vector<Sweep> m_sweeps;
    std::string m_kernel;  ///< The subject's.
    std::string m_pattern; ///< "gemm<TILE, 4>", where a template argument is swept.
    Config m_ownArguments; ///< The subject's values for the names in the pattern.
    std::set<std::string> m_unstated;
};

} // namespace kp
