// Indices that are the same in all lanes leave a plain read. Any others are gathered lane by lane, but a CPU
// first looks whether they count up or stand still, as those of `pad`, `roll` and `concat` nearly always do.

#include "codegen/lookup_code.hpp"

#include "codegen/body_code.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clave::detail {
namespace {

using fmt::format;

class LookupCode {
public:
    LookupCode(const Body& body, const Step& lookup, int lanes)
        : body_(body),
          indices_(lookup.inputs().subspan(1)),
          number_(body.steps[lookup.operands[0]].operands[0]),
          table_(body.streams[number_]),
          lanes_(lanes),
          varies_(body.steps_that_read([](const Stream& stream) { return stream.walk != Walk::fixed; })) {
        // Which lanes of a reduction's result differ does not show in any stream.
        for (StepId id = 0; id < body.step_count(); ++id) {
            const Step& step = body.steps[id];
            varies_[id] = varies_[id] || step.kind == NodeKind::reduce ||
                          std::ranges::any_of(step.inputs(), [this](StepId each) { return varies_[each]; });
        }
    }

    std::string text() const {
        if (lanes_ == 1) return item(0);
        const auto moves = [this](StepId index) { return varies_[index]; };
        const auto moving = std::ranges::count_if(indices_, moves);
        if (moving == 0 && table_.walk == Walk::fixed) return first_item_in_each_lane();
        if (!table_.in_memory()) return gathered();
        if (moving == 0 && table_.walk == Walk::unit) return run();
        if (body_.gpu_shape || moving != 1 || table_.walk != Walk::fixed) return gathered();

        const auto axis = static_cast<int>(std::ranges::find_if(indices_, moves) - indices_.begin());
        const std::string type = type_name(body_.steps[indices_[axis]].dtype, lanes_);
        const auto lanes_are = [&](int step) {
            Lines distances;
            for (int lane = 0; lane < lanes_; ++lane) distances.push_back(std::to_string(lane * step));
            return format("!any_lane(v{0} - ({1})v{0}.s0 != ({1})({2}))", indices_[axis], type,
                          fmt::join(distances, ", "));
        };
        return format("({} == 1 && {} ? {} : {} ? {} : {})", stride_name(number_, -2 - axis), lanes_are(1),
                      run(), lanes_are(0), first_item_in_each_lane(), gathered());
    }

private:
    std::string place(int lane) const {
        // Multiplying in 32 bits is several times faster.
        const std::string_view word = table_.indexed.reach() <= INT32_MAX ? "int" : "long";
        Lines terms;
        for (const StepId index : indices_) {
            terms.push_back(format("({0})v{1}{2} * ({0}){3}", word, index,
                                   lanes_ == 1 ? "" : format(".s{:x}", varies_[index] ? lane : 0),
                                   stride_name(number_, -2 - static_cast<int>(terms.size()))));
        }
        return format("{} + ({})", place_of_lane(body_, number_, lane), fmt::join(terms, " + "));
    }

    std::string item(int lane) const {
        return table_.in_memory() ? format("p{}[{}]", number_, place(lane))
                                  : format("({})({})", type_name(table_.dtype, 1), place(lane));
    }

    std::string first_item_in_each_lane() const { return splat(table_.dtype, lanes_, item(0)); }

    std::string run() const {
        return load_vector(table_.dtype, lanes_, format("p{} + ({})", number_, place(0)));
    }

    std::string gathered() const {
        Lines items;
        for (int lane = 0; lane < lanes_; ++lane) items.push_back(item(lane));
        return format("({})({})", type_name(table_.dtype, lanes_), fmt::join(items, ", "));
    }

    const Body& body_;
    std::span<const StepId> indices_;
    std::size_t number_;
    const Stream& table_;
    int lanes_;
    std::vector<bool> varies_;  ///< from lane to lane, for each step
};

}  // namespace

std::string lookup_code(const Body& body, const Step& lookup, int lanes) {
    return LookupCode(body, lookup, lanes).text();
}

}  // namespace clave::detail
