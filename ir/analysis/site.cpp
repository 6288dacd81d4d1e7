#include "ir/analysis/site.hpp"

#include "ir/analysis/facts.hpp"

#include <set>

namespace weir::ir {

Site faultless_site(const Context& shared, const Access& access) {
  Site site{&access, facts_beyond(shared, access.context), access.memlet.operands()};
  for (Fact& fact : site.facts) {
    fact.condition = without_checks(fact.condition);
  }
  for (Expr& index : site.indices) {
    index = without_checks(index);
  }
  return site;
}

std::vector<Site> faultless_sites(const Context& shared, std::span<const Access> accesses) {
  std::set<std::pair<Access::Kind, std::vector<Expr>>> seen;
  std::vector<Site> sites;
  for (const Access& access : accesses) {
    Site site = faultless_site(shared, access);
    std::vector<Expr> key = signature(site);
    if (const Write* write = access.write) {
      const bool is_constant = write->value.op() == Op::Constant;
      key.push_back(write->wcr ? write->wcr->function : is_constant ? write->value : write->target);
    }
    if (seen.emplace(access.kind, std::move(key)).second) {
      sites.push_back(std::move(site));
    }
  }
  return sites;
}

std::vector<Expr> signature(const Site& site) {
  std::vector<Expr> parts = {site.access->memlet};
  for (const Fact& fact : site.facts) {
    if (!fact.exact) {
      parts.push_back(boolean(false));
    }
    if (fact.condition.as_integer() != 1) {
      parts.push_back(fact.condition);
    }
  }
  return parts;
}

} // namespace weir::ir
