#pragma once

#include "core/tune/tune_result.h"

namespace kp {

/// A figure that a sweep gives for each candidate. Less is better.
struct TuneFigure {
    std::string name;
    std::optional<double> (*of)(const Trial& trial);
    std::string (*format)(double value);
};

/// The time and the resources, or the simulator's counts. The first is the one that matters most.
std::vector<TuneFigure> figuresOf(const TuneResult& result);

/// The results as people read them: the swept values, the status, the figures and a remark.
class TuneTable {
public:
    explicit TuneTable(const TuneResult& result) : m_result(result), m_figures(figuresOf(result)) {}

    std::vector<std::string> headers() const;
    std::vector<std::string> row(std::size_t trial) const;

private:
    const TuneResult& m_result;
    std::vector<TuneFigure> m_figures;
};

/// What the candidates were held to, and a line for each winner.
std::string describeOutcome(const TuneResult& result);

} // namespace kp
