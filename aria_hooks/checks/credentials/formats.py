"""Token formats. Rows that share a kind are one rule. Where a vendor promises no length, a row allows a range."""

from aria_hooks.checks.credentials.checksums import bech32, crc_base36, crc_base62, crc_hex
from aria_hooks.checks.credentials.shapes import UUID, Format, NamedFormat
from aria_hooks.report import Severity

_GITLAB = "glpat- gldt- glrt- glrtr- glptt- glft- glimt- glagent- glsoat- glffct- gloas-"
_STRIPE_TEST = "sk_test_ rk_test_ rkcs_test_ sk_org_test_ sk_org_"  # the last does not name its mode
_JWT_REST = "{url:10,}.{url:20,}.{url:20,}"

_CLOUDS = (
    Format("aws-access-key", "AWS access key", "AKIA ASIA", "{upper:16}"),
    Format("aws-bedrock-key", "Amazon Bedrock API key", "ABSKQmVkcm9ja0FQSUtleS bedrock-api-key-", "{b64:80,}"),
    Format("google-api-key", "Google API key", "AIza", "{url:35}"),
    Format("google-api-key", "Google API key", "AQ.Ab8", "{url:47,}"),
    Format("google-client-secret", "Google OAuth client secret", "GOCSPX-", "{url:28}"),
    Format("google-access-token", "Google OAuth access token", "ya29.c. ya29.", "{url:50,}"),
    Format("google-refresh-token", "Google OAuth refresh token", "1//0", "{url:90,}", near="google gmail refresh"),
    Format("azure-storage-key", "Azure Storage or Cosmos DB key", "AccountKey=", "{b64:86}=="),
    Format("azure-storage-key", "Azure Storage or Cosmos DB key", "+ASt ACDb", "{b64:6}==", lead="{b64:76}"),
    Format("azure-shared-access-key", "Azure shared access key", "SharedAccessKey=", "{b64:43}="),
    Format("azure-shared-access-key", "Azure shared access key", "+ASb +AEh +ARm AZEG", "{b64:6}=", lead="{b64:33}"),
    Format("azure-client-secret", "Microsoft Entra client secret", "7Q~ 8Q~", "{dotted:31,34}", lead="{dotted:3}"),
    Format("azure-service-key", "Azure service key", "JQQJ99 JQQJ9D JQQJ9H", "{alnum:26,28}", lead="{alnum:52}"),
    Format("azure-service-key", "Azure service key", "AzFu", "{url:6}==", lead="{url:44}"),
    Format("azure-service-key", "Azure service key", "AzSe", "{alnum:6}", lead="{alnum:42}"),
    Format("azure-service-key", "Azure service key", "AzCa", "{b64:6}=", lead="{b64:33}"),
    Format("alibaba-access-key", "Alibaba Cloud access key", "LTAI", "{alnum:12,20}", near="alibaba aliyun oss access"),
    Format("tencent-secret-id", "Tencent Cloud secret id", "AKID", "{alnum:32}", near="tencent qcloud secret"),
    Format("yandex-api-key", "Yandex Cloud API key", "AQVN", "{url:35,38}", near="yandex yc_"),
    Format("digitalocean-token", "DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", "{hex:64}"),
    Format("cloudflare-token", "Cloudflare API token", "cfut_ cfat_ cfk_", "{alnum:41,56}"),
    Format("cloudflare-origin-key", "Cloudflare Origin CA key", "v1.0-", "{hex:24}-{hex:146}"),
    Format("heroku-token", "Heroku token", "HRKU-", "{url:36,}"),
    Format("fly-token", "Fly.io token", "fm2_ fm1r_ fm1a_", "{b64:100,}"),
    Format("fly-token", "Fly.io token", "fo1_", "{url:43}"),
    Format("vercel-token", "Vercel token", "vcp_ vci_ vca_ vcr_ vck_", "{alnum:50,64}"),
    Format("vercel-blob-token", "Vercel Blob token", "vercel_blob_rw_", "{alnum:16}_{alnum:30}"),
    Format("netlify-token", "Netlify token", "nfp_ nfc_ nfo_ nfu_ nfb_", "{alnum:36}"),
    Format("render-key", "Render API key", "rnd_", "{alnum:28}", near="render_ render.com"),
    Format("deno-token", "Deno Deploy token", "ddp_ ddo_", "{alnum:36}", near="deno"),
    Format("tailscale-key", "Tailscale key", "tskey-auth- tskey-api- tskey-client-", "{alnum:8,24}-{alnum:24,}"),
    # The public name of a token has the same shape as the token.
    Format("openshift-token", "OpenShift token", "sha256~", "{url:43}", near="token= token: _token bearer"),
    Format("terraform-token", "HCP Terraform token", ".atlasv1.", "{url:60,}", lead="{alnum:14}"),
    Format("pulumi-token", "Pulumi token", "pul-", "{hex:40}"),
)

_VAULTS = (
    Format("vault-token", "HashiCorp Vault token", "hvs. hvb. hvr.", "{url:24,}"),
    Format(
        "doppler-token", "Doppler token", "dp.pt. dp.st. dp.ct. dp.sa. dp.said. dp.scim. dp.audit.", "{alnum:40,44}"
    ),
    Format("doppler-token", "Doppler token", "dp.st.", "{url:2,35}.{alnum:40,44}"),
    Format("1password-token", "1Password service account token", "ops_eyJ", "{any64:200,}"),
    Format("age-key", "age secret key", "AGE-SECRET-KEY-1 AGE-SECRET-KEY-PQ-1", "{bech32:58}", checksum=bech32),
)

_FORGES_AND_CI = (
    Format("github-token", "GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", "{alnum:36}", checksum=crc_base62),
    Format("github-token", "GitHub token", "ghs_", "{digit:1,12}_{url:10,}.{url:20,}.{url:20,}"),
    Format("github-token", "GitHub token", "ghr_", "{alnum:76}"),
    Format("github-fine-grained-token", "GitHub fine-grained token", "github_pat_", "{alnum:22}_{alnum:59}"),
    Format("gitlab-token", "GitLab token", _GITLAB, "{url:27,300}.{lower:2}.{lower:9}", checksum=crc_base36),
    Format("gitlab-token", "GitLab token", _GITLAB, "{url:20,}"),
    Format("gitlab-registration-token", "GitLab runner registration token", "GR1348941", "{url:20}"),
    Format("atlassian-token", "Atlassian API token", "ATATT3 ATCTT3", "{url:150,}={upper:8}"),
    Format("bitbucket-app-password", "Bitbucket app password", "ATBB", "{alnum:24}{anyhex:8}", near="bitbucket"),
    Format("sourcegraph-token", "Sourcegraph token", "sgp_ sgph_", "{anyhex:40}"),
    Format("sourcegraph-token", "Sourcegraph token", "sgp_ sgph_", "{alnum:5,16}_{anyhex:40}"),
    Format("circleci-token", "CircleCI token", "CCIPAT_ CCIPRJ_", "{alnum:21,22}_{hex:40}"),
    Format("buildkite-token", "Buildkite token", "bkua_ bkaa_ bkar_ bkct_ bkpt_ bkpat_ bkps_", "{dotted:40,}"),
    Format("sonar-token", "SonarQube token", "squ_ sqp_ sqa_", "{hex:40}"),
    Format("postman-key", "Postman API key", "PMAK-", "{hex:24}-{hex:34}"),
)

_REGISTRIES = (
    # npm does not say exactly how it computes its checksum, so none is demanded.
    Format("npm-token", "npm token", "npm_ npms_", "{alnum:36,48}"),
    Format("pypi-token", "PyPI token", "pypi-", "{url:85,}"),
    Format("rubygems-key", "RubyGems API key", "rubygems_", "{hex:48}"),
    Format("crates-token", "crates.io token", "cio", "{alnum:32}"),
    Format("nuget-key", "NuGet API key", "oy2", "{lower:43}"),
    Format("clojars-token", "Clojars deploy token", "CLOJARS_", "{hex:60}"),
    Format("docker-token", "Docker Hub token", "dckr_pat_ dckr_oat_", "{url:27,32}"),
    Format("artifactory-token", "JFrog Artifactory token", "AKCp", "{alnum:69,80}"),
    Format("artifactory-token", "JFrog Artifactory token", "cmVmdGtu", "{alnum:56}"),
)

_MODEL_PROVIDERS = (
    Format("anthropic-key", "Anthropic API key", "sk-ant-", "{lower:3,8}-{url:40,}"),
    Format("openai-key", "OpenAI API key", "sk-proj- sk-svcacct- sk-admin-", "{url:40,}"),
    Format("openai-key", "OpenAI API key", "sk-", "{alnum:48}"),
    Format("openrouter-key", "OpenRouter API key", "sk-or-v1-", "{hex:64}"),
    Format(
        "deepseek-key", "DeepSeek or DashScope API key", "sk-", "{hex:32}", near="deepseek dashscope qwen aliyun openai"
    ),
    Format("huggingface-token", "Hugging Face token", "hf_ api_org_", "{alnum:34}"),
    Format("huggingface-token", "Hugging Face token", "hf_oauth_ hf_jwt_", "{dotted:30,}"),
    Format("groq-key", "Groq API key", "gsk_", "{alnum:52}"),
    Format("xai-key", "xAI API key", "xai-", "{alnum:80}"),
    Format("perplexity-key", "Perplexity API key", "pplx-", "{alnum:48}"),
    Format("replicate-token", "Replicate token", "r8_", "{alnum:37}"),
    Format("cerebras-key", "Cerebras API key", "csk-", "{lower:48}", near="cerebras"),
    Format("nvidia-key", "NVIDIA API key", "nvapi-", "{url:64}"),
    Format("together-key", "Together AI key", "tgp_v1_", "{url:43}"),
    Format("fireworks-key", "Fireworks AI key", "fw_", "{alnum:22,24}", near="fireworks"),
    Format("elevenlabs-key", "ElevenLabs API key", "sk_", "{hex:48}", near="eleven xi-api xi_api"),
    Format("jina-key", "Jina AI key", "jina_", "{hex:32}{url:28}"),
    Format("langsmith-key", "LangSmith API key", "lsv2_pt_ lsv2_sk_", "{hex:32}_{hex:10}"),
    Format("langfuse-key", "Langfuse secret key", "sk-lf-", UUID),
    Format("pinecone-key", "Pinecone API key", "pcsk_", "{alnum:5,7}_{alnum:60,66}"),
    Format("tavily-key", "Tavily API key", "tvly-dev- tvly-prod- tvly-", "{alnum:32}"),
    Format("wandb-key", "Weights & Biases API key", "wandb_v1_", "{word:70,}"),
)

_PAYMENT_AND_SHOPS = (
    Format("stripe-key", "Stripe live key", "sk_live_ rk_live_ sk_org_live_", "{alnum:24,}"),
    Format("stripe-test-key", "Stripe test key", _STRIPE_TEST, "{alnum:24,}", severity=Severity.MAJOR),
    Format("stripe-cli-secret", "Stripe CLI forwarding secret", "whsec_", "{hex:64}", severity=Severity.MAJOR),
    Format("webhook-secret", "Stripe or Svix webhook signing secret", "whsec_", "{b64:32,}"),
    Format("square-token", "Square token", "sq0atp- sq0csp-", "{url:22,44}"),
    Format("braintree-token", "Braintree access token", "access_token$production$", "{lower:16}${hex:32}"),
    Format("paddle-key", "Paddle API key", "pdl_live_apikey_", "{lower:26}_{alnum:22}_{alnum:3}"),
    Format("plaid-token", "Plaid access token", "access-production-", UUID),
    Format("flutterwave-key", "Flutterwave secret key", "FLWSECK-", "{hex:32}-{alnum:1,20}"),
    Format("mercadopago-token", "Mercado Pago token", "APP_USR-", "{digit:10,20}-{digit:6}-{hex:32}-{digit:6,12}"),
    Format("shopify-token", "Shopify token", "shpat_ shpca_ shppa_ shpss_ shptka_", "{anyhex:32}"),
    Format("woocommerce-secret", "WooCommerce consumer secret", "cs_", "{hex:40}", near="woo consumer wc_"),
    Format("shippo-token", "Shippo live token", "shippo_live_", "{hex:40}"),
    Format("easypost-key", "EasyPost production key", "EZAK", "{alnum:54}", near="easypost"),
    Format("duffel-token", "Duffel live token", "duffel_live_", "{url:43}"),
)

_CHAT_AND_MAIL = (
    Format("slack-token", "Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc-", "{digit:1,14}-{url:30,}"),
    Format("slack-token", "Slack token", "xoxe.xoxb- xoxe.xoxp- xoxe-", "{digit:1}-{alnum:100,}"),
    Format("slack-token", "Slack token", "xwfp-", "{url:30,}"),
    Format("slack-app-token", "Slack app-level token", "xapp-", "{digit:1}-{upper:9,13}-{digit:10,14}-{alnum:64}"),
    Format("slack-webhook", "Slack webhook", "hooks.slack.com/services/", "{upper:9,13}/{upper:9,13}/{alnum:24}"),
    Format(
        "discord-webhook",
        "Discord webhook",
        "discord.com/api/webhooks/ discordapp.com/api/webhooks/",
        "{digit:17,20}/{url:60,}",
    ),
    Format("teams-webhook", "Microsoft Teams webhook", "/IncomingWebhook/", "{hex:32}/" + UUID),
    Format("telegram-token", "Telegram bot token", ":AA", "{url:32,33}", lead="{digit:8,10}"),
    Format("feishu-webhook", "Feishu or Lark webhook", "/open-apis/bot/v2/hook/", UUID),
    Format("dingtalk-webhook", "DingTalk webhook", "dingtalk.com/robot/send?access_token=", "{hex:64}"),
    Format("wecom-webhook", "WeCom webhook", "qq.com/cgi-bin/webhook/send?key=", UUID),
    Format(
        "meta-token",
        "Meta access token",
        "EAA",
        "{alnum:150,400}",
        near="facebook whatsapp instagram messenger meta_ fb_ page_access",
    ),
    Format("twilio-api-key", "Twilio API key", "SK", "{anyhex:32}", severity=Severity.MAJOR),  # the id, not its secret
    Format("sendgrid-key", "SendGrid API key", "SG.", "{url:22}.{url:43}"),
    Format("mailchimp-key", "Mailchimp API key", "-us", "{digit:1,2}", lead="{hex:32}", near="chimp"),
    Format("brevo-key", "Brevo key", "xkeysib- xsmtpsib-", "{hex:64}-{alnum:16}"),
    Format("resend-key", "Resend API key", "re_", "{alnum:8}_{alnum:24}"),
    Format("mailersend-token", "MailerSend token", "mlsn.", "{hex:64}"),
)

_DATA_AND_MONITORING = (
    Format("databricks-token", "Databricks token", "dapi", "{hex:32}"),
    Format("databricks-token", "Databricks token", "dose", "{hex:32}", near="databricks"),
    Format("supabase-token", "Supabase access token", "sbp_ sbp_oauth_", "{hex:40}"),
    Format("supabase-secret-key", "Supabase secret key", "sb_secret_", "{url:31}"),
    Format("planetscale-token", "PlanetScale credential", "pscale_tkn_ pscale_pw_ pscale_oauth_", "{url:32,64}"),
    Format("neon-key", "Neon API key", "napi_", "{lower:64}", near="neon"),
    Format("aiven-password", "Aiven service password", "AVNS_", "{url:19}"),
    Format("mongodb-atlas-secret", "MongoDB Atlas service account secret", "mdb_sa_sk_", "{url:40}"),
    Format("prefect-key", "Prefect API key", "pnu_ pnb_", "{alnum:36}"),
    Format("grafana-token", "Grafana service account token", "glsa_", "{alnum:32}_{hex:8}", checksum=crc_hex),
    Format("grafana-cloud-token", "Grafana Cloud token", "glc_", "{b64:60,}"),
    Format("sentry-token", "Sentry token", "sntryu_ sntrya_", "{hex:64}"),
    Format("sentry-token", "Sentry token", "sntrys_", "{b64:60,}{padding:0,2}_{b64:43}"),
    Format("newrelic-key", "New Relic user key", "NRAK-", "{upper:27}"),
    Format("dynatrace-token", "Dynatrace token", "dt0c01. dt0s01. dt0s02. dt0s16.", "{upper:8,24}.{upper:64}"),
    Format("posthog-key", "PostHog personal API key", "phx_", "{alnum:43,52}", near="posthog"),
    Format("mapbox-token", "Mapbox secret token", "sk.eyJ", "{url:40,}.{url:22}"),
)

_WORK_TOOLS = (
    Format("notion-token", "Notion token", "ntn_", "{alnum:46}"),
    Format("notion-token", "Notion token", "secret_", "{alnum:43}", near="notion"),
    Format("linear-key", "Linear API key", "lin_api_", "{alnum:40}"),
    Format("figma-token", "Figma token", "figd_", "{url:40}"),
    Format("airtable-token", "Airtable token", "pat", "{alnum:14}.{hex:64}"),
    Format("hubspot-token", "HubSpot private app token", "pat-na1- pat-na2- pat-eu1-", UUID),
    Format("dropbox-token", "Dropbox token", "sl.u.", "{url:130,}"),
    Format("dropbox-token", "Dropbox token", "sl.", "{url:130,}", near="dropbox dbx"),
    Format("contentful-token", "Contentful token", "CFPAT-", "{url:43}"),
    Format("typeform-token", "Typeform token", "tfp_", "{word:57,60}", near="typeform"),
    Format("readme-key", "ReadMe API key", "rdme_", "{lower:70}"),
    Format("apify-token", "Apify token", "apify_api_", "{alnum:36}"),
    Format("jwt", "signed JSON Web Token", "eyJ", _JWT_REST, severity=Severity.MAJOR),
)

FORMATS = (
    *_CLOUDS,
    *_VAULTS,
    *_FORGES_AND_CI,
    *_REGISTRIES,
    *_MODEL_PROVIDERS,
    *_PAYMENT_AND_SHOPS,
    *_CHAT_AND_MAIL,
    *_DATA_AND_MONITORING,
    *_WORK_TOOLS,
)

NAMED_FORMATS = (
    NamedFormat("aws-secret-key", "AWS secret access key", "SECRET_ACCESS_KEY AWS_SECRET S3_SECRET", "{b64:40}"),
    NamedFormat("alibaba-secret-key", "Alibaba Cloud access key secret", "ACCESS_KEY_SECRET", "{alnum:30}"),
    NamedFormat("azure-storage-key", "Azure Storage or Cosmos DB key", "ACCOUNT_KEY AZURE_STORAGE", "{b64:86}=="),
    NamedFormat("cloudflare-token", "Cloudflare API token", "CLOUDFLARE_API_TOKEN CF_API_TOKEN", "{url:40}"),
    NamedFormat("heroku-token", "Heroku token", "HEROKU_API_KEY", UUID),
    NamedFormat("hetzner-token", "Hetzner Cloud token", "HCLOUD_TOKEN HETZNER", "{alnum:64}"),
    NamedFormat("linode-token", "Linode token", "LINODE_TOKEN LINODE_API", "{hex:64}"),
    NamedFormat("datadog-key", "Datadog API key", "DD_API_KEY DATADOG_API_KEY", "{hex:32}"),
    NamedFormat("twilio-auth-token", "Twilio auth token", "TWILIO_AUTH_TOKEN TWILIO_TOKEN", "{hex:32}"),
    NamedFormat("mailgun-key", "Mailgun API key", "MAILGUN_API_KEY MAILGUN", "key-{hex:32}"),
    NamedFormat("mailgun-key", "Mailgun API key", "MAILGUN_API_KEY MAILGUN", "{hex:32}-{hex:8}-{hex:8}"),
    NamedFormat("postmark-token", "Postmark token", "POSTMARK_SERVER_TOKEN POSTMARK", UUID),
    NamedFormat("discord-token", "Discord bot token", "DISCORD_TOKEN TOKEN", "{alnum:24,28}.{url:6}.{url:27,38}"),
    NamedFormat("mistral-key", "Mistral API key", "MISTRAL_API_KEY", "{alnum:32}"),
    NamedFormat("cohere-key", "Cohere API key", "COHERE_API_KEY", "{alnum:40}"),
    NamedFormat("launchdarkly-token", "LaunchDarkly token", "LAUNCHDARKLY_TOKEN LAUNCHDARKLY LD_API", "api-" + UUID),
    NamedFormat("snyk-token", "Snyk token", "SNYK_TOKEN", UUID),
)
