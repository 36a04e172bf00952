// The choice of a system at run time.
#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/core/context.hpp>
#include <weft/core/environment.hpp>
#include <weft/core/error.hpp>
#include <weft/core/systems.hpp>
#include <weft/dispatch/system_list.hpp>

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace weft {
inline namespace WEFT_SYSTEM_SET {

/// A system that works on this machine.
class backend {
public:
    /// The system that `WEFT_BACKEND` names; else the fastest, of those with a GPU if `WEFT_DEVICE`
    /// names one. Throws `unavailable` rather than ignore either variable. It takes a software
    /// driver only if one of them asks for it.
    static backend auto_detect() { return auto_detect_if(nullptr); }

    /// Where neither variable is set, it also passes over the systems that do not suffice.
    static backend auto_detect_if(bool (*suffices)(const weft::capabilities&)) {
        if (const auto chosen = detail::environment("WEFT_BACKEND"); !chosen.empty()) {
            try {
                return select(chosen);
            } catch (const unavailable& failure) {
                throw unavailable(detail::message("WEFT_BACKEND: ", failure.what()));
            }
        }
        const auto device = detail::environment("WEFT_DEVICE");
        std::string reasons;
        for (const entry& system : table()) {
            if (device.empty() ? system.is_emulated() : system.host_memory) continue;
            if (const std::string reason = system.why_unavailable(); !reason.empty())
                reasons += "; " + reason;
            else if (suffices == nullptr || !device.empty() ||
                     suffices(backend(system).capabilities()))
                return backend(system);
        }
        if (device.empty()) throw unavailable("no system has the capabilities that are asked for");
        throw unavailable(
            detail::message("no system has the device WEFT_DEVICE=", device, reasons));
    }

    /// The system of that name. Throws `unavailable`, with the reason, if it cannot run here.
    static backend select(std::string_view name) {
        std::string known;
        for (const entry& system : table()) {
            if (system.name == name) {
                if (const std::string reason = system.why_unavailable(); !reason.empty())
                    throw unavailable(reason);
                return backend(system);
            }
            known += (known.empty() ? "" : ", ") + system.name;
        }
        throw unavailable(
            detail::message("there is no system named \"", name, "\"; the systems are ", known));
    }

    /// The systems that can run here, fastest first. One on a software driver comes last.
    static std::vector<backend> available() {
        std::vector<backend> found;
        for (const bool emulated : {false, true})
            for (const entry& system : table())
                if (system.is_emulated() == emulated && system.why_unavailable().empty())
                    found.push_back(backend(system));
        return found;
    }

    /// The names of all systems, available or not, fastest first.
    static std::vector<std::string> names() {
        std::vector<std::string> all;
        for (const entry& system : table())
            all.push_back(system.name);
        return all;
    }

    const std::string& name() const { return system_->name; }

    /// Returns `f(System{})`, which has one type for all systems.
    template <class F>
    std::invoke_result_t<F&, cpu> visit(F&& f) const {
        return visit_among(f, detail::all_systems{});
    }

    weft::capabilities capabilities() const {
        return visit(
            []<class System>(System) { return context<System>::current().capabilities(); });
    }

    bool operator==(const backend&) const = default;

private:
    struct entry {
        std::string name;
        bool host_memory;
        std::string (*why_unavailable)();
        bool (*is_emulated)();
    };

    explicit backend(const entry& system) : system_(&system) {}

    template <class System>
    static std::string why_unavailable() {
        if constexpr (detail::why_not_built<System>.empty()) {
            try {
                context<System>::current();
                return {};
            } catch (const unavailable& failure) {
                return failure.what();
            }
        } else {
            return detail::message(System::name,
                                   " is unavailable: ", detail::why_not_built<System>);
        }
    }

    template <class System>
    static bool is_emulated() {
        if constexpr (detail::why_not_built<System>.empty()) {
            if constexpr (requires { detail::driver<System>::is_emulated(); })
                return detail::driver<System>::is_emulated();
        }
        return false;
    }

    template <class... Systems>
    static const std::vector<entry>& table_of(detail::system_list<Systems...>) {
        // Never destroyed: a backend may have static lifetime.
        static const auto* const entries =
            new std::vector<entry>{{std::string(Systems::name), Systems::host_memory,
                                    &why_unavailable<Systems>, &is_emulated<Systems>}...};
        return *entries;
    }

    static const std::vector<entry>& table() { return table_of(detail::all_systems{}); }

    template <class F, class System, class... Slower>
    std::invoke_result_t<F&, cpu> visit_among(F& f, detail::system_list<System, Slower...>) const {
        if constexpr (sizeof...(Slower) == 0) {
            return f(System{});
        } else {
            if constexpr (detail::why_not_built<System>.empty()) {
                if (name() == System::name) return f(System{});
            }
            return visit_among(f, detail::system_list<Slower...>{});
        }
    }

    const entry* system_;
};

} // namespace WEFT_SYSTEM_SET
} // namespace weft
