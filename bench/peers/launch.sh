#!/bin/sh
# Runs a peer that install.sh put in DIR, with its default settings but for
# telemetry, update checks and downloads. Use it under offline.sh, with a scratch HOME.
set -eu
: "${4:?usage: launch.sh cliff|headroom|litellm DIR PORT UPSTREAM}"
name=$1 venv=$(cd "$2/$1" && pwd) port=$3 upstream=$4
cd "$HOME"

export DO_NOT_TRACK=1 HF_HUB_OFFLINE=1 LITELLM_TELEMETRY_DISABLED=true
export LITELLM_LOCAL_MODEL_COST_MAP=True LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS=True LITELLM_LOCAL_BLOG_POSTS=True
export LITELLM_LOCAL_AUTOROUTER_PRESETS=True LITELLM_LOCAL_POLICY_TEMPLATES=True

case $name in
cliff)
	exec "$venv/bin/cliff" serve --port "$port" --anthropic-upstream "$upstream" --openai-upstream "$upstream"
	;;
headroom)
	# It would download tiktoken's vocabularies, which its copy of LiteLLM already holds.
	TIKTOKEN_CACHE_DIR=$(echo "$venv"/lib/python*/site-packages/litellm/litellm_core_utils/tokenizers)
	export TIKTOKEN_CACHE_DIR HEADROOM_OFFLINE=1 HEADROOM_BEACON=off HEADROOM_UPDATE_CHECK=off
	# By default it refuses more than 60 requests a minute.
	exec "$venv/bin/headroom" proxy --port "$port" --anthropic-api-url "$upstream" --openai-api-url "$upstream" \
		--no-telemetry --no-subscription-tracking --no-rate-limit
	;;
litellm)
	cat >litellm.yaml <<-END
		model_list:
		  - model_name: "*"
		    litellm_params: {model: "anthropic/*", api_base: "$upstream", api_key: dummy}
		general_settings:
		  dangerously_permit_weak_or_unset_master_key: true # the benchmark's key is a dummy
	END
	exec "$venv/bin/litellm" --config litellm.yaml --host 127.0.0.1 --port "$port"
	;;
esac
